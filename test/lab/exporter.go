package lab

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"cozystack-exporter/internal/check"
)

// Exporter is the path of a built exporter.
type Exporter string

// Build builds the exporter into a directory.
func Build(t T, dir string, race bool) Exporter {
	binary := filepath.Join(dir, "cozystack-exporter")
	cmd := Command("go", "build", "-race="+strconv.FormatBool(race), "-o", binary, ".")
	cmd.Dir = Path()
	if race {
		cmd.Env = append(cmd.Env, "CGO_ENABLED=1")
	}
	Output(t, cmd)
	return Exporter(binary)
}

// Report is the exporter's JSON, as a user of it would declare it.
type Report struct {
	Status       string
	Collectors   map[string]struct{ State, Error string }
	Findings     []Finding
	Headline     string
	Accepted     []Finding
	Applications []Hit
	Changes      []struct{ Change, Check string }
}

// Finding is an entry of a report.
type Finding struct {
	Check, Severity, Detail, Remedy string
	Labels                          map[string]string
	Blocked                         int
	Since, Reason, Message          string
	Steps                           []struct{ Advice, Command string }
	CausedBy                        *struct {
		Check  string
		Labels map[string]string
	} `json:"caused_by"`
	Hits []Hit
}

// Hit is an application with its state.
type Hit struct{ Namespace, Kind, Name, State string }

// Commands is all that a finding offers for copying.
func (f Finding) Commands() string {
	var commands strings.Builder
	for _, step := range f.Steps {
		if step.Command != "" {
			commands.WriteString(step.Command + "\n")
		}
	}
	return commands.String()
}

// requireCatalogueLabels holds every finding that any test meets to the labels of its alert.
func (r Report) requireCatalogueLabels(t T) {
	t.Helper()
	for _, f := range r.Findings {
		d, _ := check.Lookup(check.Name(f.Check))
		want := slices.Sorted(strings.FieldsSeq(d.Labels))
		if got := slices.Sorted(maps.Keys(f.Labels)); !slices.Equal(got, want) {
			t.Fatalf("%s has the labels %q, but the catalogue says %q", f.Check, got, want)
		}
	}
}

// Result is how a run of the exporter ended.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Command prepares a run that can find no cluster but the one its flags name.
func (e Exporter) Command(args ...string) *exec.Cmd {
	cmd := Command(string(e), args...)
	cmd.Env = append(cmd.Env, "KUBECONFIG="+os.DevNull, "KUBERNETES_SERVICE_HOST=", "GORACE=halt_on_error=1")
	return cmd
}

// Run runs the exporter to its end.
func Run(t T, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatalf("%v", err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Once returns the report of --once, and its exit status.
func (e Exporter) Once(t T, args ...string) (Report, int) {
	t.Helper()
	result := Run(t, e.Command(append([]string{"--once", "--output=json"}, args...)...))
	var report Report
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%v: %+v", err, result)
	}
	report.requireCatalogueLabels(t)
	return report, result.Exit
}

// Daemon is a running exporter.
type Daemon struct {
	*Process
	Address string
	// Cluster, if set before StartMonitoring, is all that tells this exporter from those of other clusters.
	Cluster string
	t       T
}

// Start starts the exporter as a daemon, and waits until it is ready.
func (e Exporter) Start(t T, args ...string) *Daemon {
	return Launch(t, e.Command(args...), FreeAddress(t)).Await("/-/ready")
}

// Launch runs an exporter command as a daemon on an address.
func Launch(t T, cmd *exec.Cmd, address string) *Daemon {
	cmd.Args = append(cmd.Args, listenFlag+address)
	return Serve(t, cmd, address)
}

// Serve runs any exporter that its own flags make listen on an address.
func Serve(t T, cmd *exec.Cmd, address string) *Daemon {
	return &Daemon{Process: serve(t, cmd, filepath.Join(TempDir(t), "exporter.log")), Address: address, t: t}
}

// Await waits until a route answers with 200.
func (d *Daemon) Await(route string) *Daemon {
	d.await(d.t, func() error {
		_, err := Fetch(d.URL(route))
		return err
	})
	return d
}

const listenFlag = "--web.listen-address="

// URL returns the URL of a route.
func (d *Daemon) URL(route string) string { return "http://" + d.Address + route }

// Fetch returns the body of a 200 response.
func Fetch(url string) (string, error) {
	response, err := (&http.Client{Timeout: 30 * time.Second}).Get(url)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return string(body), err
}

// Get returns the body of a route.
func (d *Daemon) Get(route string) string {
	d.t.Helper()
	body, err := Fetch(d.URL(route))
	if err != nil {
		d.t.Fatalf("%v\n%s", err, d.Log())
	}
	return body
}

// Report returns /report.json.
func (d *Daemon) Report() (report Report) {
	d.t.Helper()
	Check(d.t, json.Unmarshal([]byte(d.Get("/report.json")), &report))
	report.requireCatalogueLabels(d.t)
	return report
}

// Metrics returns each series of /metrics, spelled as it is there.
func (d *Daemon) Metrics() map[string]float64 {
	d.t.Helper()
	series := map[string]float64{}
	for line := range strings.Lines(d.Get("/metrics")) {
		if space := strings.LastIndexByte(line, ' '); line[0] != '#' {
			series[line[:space]] = Must(strconv.ParseFloat(strings.TrimSpace(line[space:]), 64))(d.t)
		}
	}
	return series
}

// MemoryMiB reads the field VmRSS or VmHWM (the peak) of the process.
func (d *Daemon) MemoryMiB(field string) float64 {
	status := Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", d.cmd.Process.Pid)))(d.t)
	kib := regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]
	return Must(strconv.ParseFloat(string(kib), 64))(d.t) / 1024
}

// CPUSeconds is the user and system time of the process so far.
func (d *Daemon) CPUSeconds() float64 {
	const userAt, ticksPerSecond = 13, 100
	fields := strings.Fields(ReadFile(d.t, fmt.Sprintf("/proc/%d/stat", d.cmd.Process.Pid)))
	return float64(Must(strconv.Atoi(fields[userAt]))(d.t)+Must(strconv.Atoi(fields[userAt+1]))(d.t)) / ticksPerSecond
}

// Terminate sends SIGTERM, and requires a clean exit.
func (d *Daemon) Terminate() {
	d.t.Helper()
	d.Signal(syscall.SIGTERM)
	select {
	case <-d.exited:
		if !d.cmd.ProcessState.Success() {
			d.t.Fatalf("the exporter ended with %s:\n%s", d.cmd.ProcessState, d.Log())
		}
	case <-time.After(30 * time.Second):
		d.t.Fatalf("the exporter outlived a pod's grace period:\n%s", d.Log())
	}
}
