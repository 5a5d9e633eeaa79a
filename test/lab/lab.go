// Package lab runs real parts on loopback, without root or containers: etcd,
// kube-apiserver, ovsdb-server, Prometheus and Alertmanager. Only the kubelet
// and the controllers are stand-ins.
package lab

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// T is the part of testing.TB that the lab needs, so that the demo can use it too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Check ends the test on an error.
func Check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Must returns a function that yields the value, or ends the test on the error.
func Must[V any](value V, err error) func(T) V {
	return func(t T) V {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Eventually retries until attempt returns nil. The limit only bounds a failure.
func Eventually(t T, limit time.Duration, attempt func() error) {
	t.Helper()
	deadline := time.Now().Add(limit)
	pause := 20 * time.Millisecond
	for err := attempt(); err != nil; err = attempt() {
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", limit, err)
		}
		time.Sleep(pause)
		pause = min(2*pause, 500*time.Millisecond)
	}
}

// Path returns a path in the repository.
func Path(elements ...string) string {
	dir, _ := os.Getwd()
	for ; dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return filepath.Join(append([]string{dir}, elements...)...)
}

func searchPath() string { return os.Getenv("PATH") + ":" + Path(".tools", "bin") + ":/usr/sbin" }

// Command prepares a tool from PATH or .tools/bin. The process dies with this one.
func Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	for _, dir := range filepath.SplitList(searchPath()) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && cmd.Err != nil {
			cmd = exec.Command(path, args...)
		}
	}
	if cmd.Err != nil {
		cmd.Err = fmt.Errorf("%w; test/setup.sh test installs it", cmd.Err)
	}
	cmd.Env = append(os.Environ(), "PATH="+searchPath())
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	return cmd
}

// Output runs a command that must succeed, and returns its stdout.
func Output(t T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// TempDir returns a directory with a path short enough for unix sockets.
func TempDir(t T) string {
	dir := Must(os.MkdirTemp("", "lab"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// ReadFile returns the text of a file.
func ReadFile(t T, path string) string {
	t.Helper()
	return string(Must(os.ReadFile(path))(t))
}

// WriteFile writes a file, and returns its path.
func WriteFile(t T, dir, name, content string) string {
	path := filepath.Join(dir, name)
	Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Process is a server that runs until it is killed or the test ends.
type Process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

func start(cmd *exec.Cmd, log string) (*Process, error) {
	file, err := os.OpenFile(log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = file, file
	if err := errors.Join(cmd.Start(), file.Close()); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, log: log, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func serve(t T, cmd *exec.Cmd, log string) *Process {
	t.Helper()
	p := Must(start(cmd, log))(t)
	t.Cleanup(p.Kill)
	return p
}

// Signal sends a signal.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// ID is its number.
func (p *Process) ID() int { return p.cmd.Process.Pid }

// Kill ends the process, and waits for that.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

// Log returns all that the process has printed.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// await waits for a server to be ready, and shows its log if it is not.
func (p *Process) await(t T, ready func() error) {
	t.Helper()
	Eventually(t, 3*time.Minute, func() error {
		select {
		case <-p.exited:
			t.Fatalf("%s ended:\n%s", p.cmd, p.Log())
		default:
		}
		return ready()
	})
}

// FreeAddress returns a loopback address that nothing listens on. Each has an
// IP of its own, so that labs started together cannot be handed the same one.
func FreeAddress(t T) string {
	listener := Must(net.Listen("tcp", newSubnet()+"1:0"))(t)
	Check(t, listener.Close())
	return listener.Addr().String()
}

func newSubnet() string { return fmt.Sprintf("127.%d.%d.", 1+rand.IntN(250), rand.IntN(256)) }
