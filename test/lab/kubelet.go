package lab

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	utilexec "k8s.io/utils/exec"
)

// KubeletMode is how a member's kubelet treats an exec.
type KubeletMode int

// The ways in which a kubelet works or fails.
const (
	Working KubeletMode = iota
	// NeverAnswers accepts the connection and says nothing.
	NeverAnswers
	// CutsAnswers ends the stream, as a success, in the middle of the first answer.
	CutsAnswers
	// EndlessOutput answers for ever.
	EndlessOutput
)

// kubelet serves exec for one member, by running the real command on this machine.
type kubelet struct {
	dir string

	mu      sync.Mutex
	mode    KubeletMode
	running map[*exec.Cmd]bool
	// era ends when the mode changes or the container dies, and every exec with it.
	era    context.Context // it is state, not a request
	endEra context.CancelFunc
}

func startKubelet(t T, dir, ip string) (k *kubelet, port int) {
	k = &kubelet{dir: dir, running: map[*exec.Cmd]bool{}}
	k.era, k.endEra = context.WithCancel(context.Background())
	server := &httptest.Server{
		Listener: Must(net.Listen("tcp", ip+":0"))(t),
		Config:   &http.Server{Handler: k, ReadHeaderTimeout: time.Minute},
	}
	server.StartTLS()
	t.Cleanup(func() {
		k.restart(CutsAnswers)
		server.CloseClientConnections()
		server.Close()
	})
	return k, server.Listener.Addr().(*net.TCPAddr).Port
}

func (k *kubelet) restart(mode KubeletMode) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.endEra()
	k.mode = mode
	k.era, k.endEra = context.WithCancel(context.Background())
}

func (k *kubelet) state() (KubeletMode, context.Context) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.mode, k.era
}

func (k *kubelet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if mode, era := k.state(); mode == NeverAnswers {
		select {
		case <-era.Done():
		case <-r.Context().Done():
		}
		return
	}
	options, err := remotecommand.NewOptions(r)
	if err != nil || !strings.HasPrefix(r.URL.Path, "/exec/") {
		http.NotFound(w, r)
		return
	}
	remotecommand.ServeExec(w, r, k, "", "", "", r.URL.Query()["command"], options, time.Hour, 30*time.Second,
		remotecommand.SupportedStreamingProtocols)
}

// ExecInContainer implements remotecommand.Executor.
func (k *kubelet) ExecInContainer(_ context.Context, _, _, _ string, args []string, stdin io.Reader,
	stdout, stderr io.WriteCloser,
	_ bool, _ <-chan remotecommand.TerminalSize, _ time.Duration,
) error {
	mode, era := k.state()
	if mode == Working {
		return k.run(era, args, stdin, stdout, stderr)
	}
	_, err := io.WriteString(stdout, "@@ ready 0\n")
	_, _ = bufio.NewReader(stdin).ReadString('\n')
	for more := true; more && err == nil; more = mode == EndlessOutput && era.Err() == nil {
		_, err = io.WriteString(stdout, strings.Repeat("Name: OVN_Northbound\n", 1000))
	}
	return nil
}

// run stands in for the container's mounts by rewriting the paths in a command.
func (k *kubelet) run(era context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	mounts := strings.NewReplacer("/var/run/ovn", filepath.Join(k.dir, "run"), "/etc/ovn", filepath.Join(k.dir, "etc"),
		"/var/log/ovn", filepath.Join(k.dir, "log"))
	for i, arg := range args {
		args[i] = mounts.Replace(arg)
	}
	cmd := Command("env", args...) // which looks for the program on the container's PATH
	cmd.Env = append(cmd.Env, "OVN_RUNDIR="+filepath.Join(k.dir, "run"),
		"PATH="+filepath.Join(k.dir, "bin")+":"+searchPath())
	cmd.Dir = k.dir
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	input, err := cmd.StdinPipe()
	err = errors.Join(err, cmd.Start())
	if err != nil {
		return err
	}
	go func() {
		if stdin != nil {
			_, _ = io.Copy(input, stdin)
		}
		_ = input.Close()
	}()
	k.track(cmd, true)
	defer k.track(cmd, false)
	defer context.AfterFunc(era, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })()
	if err := cmd.Wait(); err != nil {
		return utilexec.CodeExitError{Err: err, Code: int(uint8(cmd.ProcessState.ExitCode()))} // a kill gives 255
	}
	return nil
}

func (k *kubelet) track(cmd *exec.Cmd, running bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.running[cmd] = true
	if !running {
		delete(k.running, cmd)
	}
}

func (k *kubelet) processes() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.running)
}
