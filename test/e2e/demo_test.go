package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

func TestTheDemoShowsItsFaultAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	scratch := lab.TempDir(t)
	binary := filepath.Join(dir, "demo")
	lab.Output(t, lab.Command("go", "build", "-o", binary, lab.Path("test", "demo")))
	screen := lab.Must(os.Create(filepath.Join(dir, "screen")))(t)
	demo := lab.Command(binary, string(exporter()))
	demo.Env = append(demo.Env, "FAULT=rejoined", "TMPDIR="+scratch)
	demo.Stdout = screen
	demo.Stderr = screen
	lab.Check(t, demo.Start())
	t.Cleanup(func() {
		_ = demo.Process.Kill()
		_ = screen.Close()
	})

	var printed string
	lab.Eventually(t, 2*patience, func() error {
		printed = lab.ReadFile(t, screen.Name())
		if !strings.Contains(printed, "Ctrl-C") {
			return fmt.Errorf("the demo has not started:\n%s", printed)
		}
		return nil
	})
	requireContains(t, printed, "OVNStaleServer")
	urls := regexp.MustCompile(`http://\S+`).FindAllString(printed, -1)
	for _, url := range urls {
		lab.Must(lab.Fetch(url))(t)
	}

	// It outlasts its API server, for longer than one pass of the controllers that it plays.
	apiServer := regexp.MustCompile(`kill -STOP (\d+)`).FindStringSubmatch(printed)[1]
	lab.Check(t, syscall.Kill(lab.Must(strconv.Atoi(apiServer))(t), syscall.SIGKILL))
	time.Sleep(15 * time.Second)
	requireContains(t, lab.Must(lab.Fetch(urls[0]))(t), "cannot reach the API server")

	lab.Check(t, demo.Process.Signal(os.Interrupt))
	lab.Check(t, demo.Wait())
	if left := lab.Must(os.ReadDir(scratch))(t); len(left) > 0 || len(urls) != 3 {
		t.Errorf("want three URLs and no files; got %v and %v", urls, left)
	}
	if _, err := lab.Fetch(urls[1]); err == nil {
		t.Errorf("%s still answers", urls[1])
	}
}
