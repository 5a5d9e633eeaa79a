package bench

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

// writeBundle packs 500 logs of 1 MB, and a table with one stuck release.
func writeBundle(b *testing.B) string {
	dir := b.TempDir()
	random := rand.New(rand.NewPCG(1, 0))
	for i := range 500 {
		file := lab.Must(os.Create(filepath.Join(dir, fmt.Sprint("logs-", i, ".txt"))))(b)
		log := bufio.NewWriter(file)
		for size := 0; size < 1_000_000; {
			size += lab.Must(
				fmt.Fprintf(
					log, "I0914 09:%02d:%02d.%06d controller.go:%d] reconciled object=tenant-%d/app took=%dms\n",
					size/20000, size%60, random.IntN(1e6), random.IntN(9), random.IntN(50), random.IntN(99)))(b)
		}
		lab.Check(b, errors.Join(log.Flush(), file.Close()))
	}
	lab.WriteFile(b, dir, "helmreleases.txt",
		"NAMESPACE NAME AGE READY STATUS\napps db 3d False Helm install failed: no matches for kind\n")
	bundle := filepath.Join(b.TempDir(), "report.tgz")
	lab.Output(b, lab.Command("tar", "-C", dir, "-czf", bundle, "."))
	return bundle
}

func BenchmarkBundle(b *testing.B) {
	exporter := build(b)
	bundle := writeBundle(b)
	f := figures{}
	f["tar-s"] = median(3, func(int) float64 {
		return seconds(func() { lab.Output(b, lab.Command("tar", "-tzf", bundle)) })
	})
	f["judge-s"] = median(3, func(int) float64 {
		cmd := exporter.Command("--from-file=" + bundle)
		return seconds(func() { f["peak-MiB"] = max(f["peak-MiB"], judgePeakMiB(b, cmd, 1)) })
	})
	f.report(b)
}

// judgePeakMiB watches /proc, since the peak in a child's rusage begins at its parent's.
func judgePeakMiB(b *testing.B, cmd *exec.Cmd, wantExit int) (peak float64) {
	pattern := regexp.MustCompile(`VmHWM:\s*(\d+)`)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	lab.Check(b, cmd.Start())
	for ; ; time.Sleep(5 * time.Millisecond) {
		kib := pattern.FindStringSubmatch(lab.ReadFile(b, fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)))
		if kib == nil { // it has ended
			break
		}
		peak = lab.Must(strconv.ParseFloat(kib[1], 64))(b) / 1024
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != wantExit {
		b.Fatalf("%v, want exit status %d: %.500s", err, wantExit, &stderr)
	}
	return peak
}
