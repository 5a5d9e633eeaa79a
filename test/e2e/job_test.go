package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"cozystack-exporter/test/lab"
)

// job is a command that runs beside the test.
type job struct {
	*exec.Cmd
	t      *testing.T
	screen string
	done   chan struct{}
}

func startJob(t *testing.T, cmd *exec.Cmd) *job {
	screen := lab.Must(os.Create(filepath.Join(t.TempDir(), "screen")))(t)
	j := &job{cmd, t, screen.Name(), make(chan struct{})}
	cmd.Stdout, cmd.Stderr = screen, screen
	lab.Check(t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		_ = screen.Close()
		close(j.done)
	}()
	t.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	return j
}

func (j *job) printed() string { return lab.ReadFile(j.t, j.screen) }

func (j *job) ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

func (j *job) awaitPhrase(phrase string) {
	j.t.Helper()
	lab.Eventually(j.t, patience, func() error {
		if !strings.Contains(j.printed(), phrase) {
			return fmt.Errorf("%q is missing from:\n%s", phrase, j.printed())
		}
		return nil
	})
}

func (j *job) lastLineHas(phrase string) error {
	lines := strings.Split(strings.TrimSpace(j.printed()), "\n")
	if !strings.Contains(lines[len(lines)-1], phrase) {
		return fmt.Errorf("%q is not the last of:\n%s", phrase, j.printed())
	}
	return nil
}

// awaitExit calls meanwhile until the job ends, and then requires an exit status.
func (j *job) awaitExit(want int, meanwhile func()) {
	j.t.Helper()
	lab.Eventually(j.t, 3*patience, func() error {
		meanwhile()
		if !j.ended() {
			return errors.New("it still runs:\n" + j.printed())
		}
		return nil
	})
	if got := j.ProcessState.ExitCode(); got != want {
		j.t.Fatalf("exit status %d, want %d:\n%s", got, want, j.printed())
	}
}
