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
	"time"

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

// manualsScript prepares one of the two scripts of the page on upgrades.
func manualsScript(t *testing.T, cluster *lab.Cluster, number int, args ...string) *exec.Cmd {
	return cluster.Command("sh",
		append([]string{"-c", withExporter(blocksOf(t, "upgrading-cozystack.md")[number]), "script"}, args...)...)
}

func TestTheUpgradeScriptWaitsForTheWholeUpgrade(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	central := lab.StartCentral(t, cluster, lab.CentralOptions{Namespace: "cozy-kubeovn"})
	central.ActiveNorthd()
	lab.StartAppsAPI(t, cluster)
	run := func(component, version string) {
		cluster.Put(t, lab.Component("cozy-system", component, version, central.Members[1].Node(), lab.Serving)...)
	}
	run("cozystack-operator", "v1.6.1")
	run("cozystack-api", "v1.6.1")
	script := startJob(t, manualsScript(t, cluster, 0, "v1.6.2", "echo", "upgrading"))
	script.awaitPhrase("waiting for Cozystack v1.6.2 (it runs v1.6.1)")

	run("cozystack-operator", "v1.6.2")
	script.awaitPhrase("it runs no single version")
	cluster.Apply(t, lab.CertManager(lab.FirstAttempt))
	run("cozystack-api", "v1.6.2")
	script.awaitPhrase("waiting for 1 release")
	cluster.APIServer.Kill()
	script.awaitPhrase("waiting for sight of the cluster")
	cluster.StartAPIServer(t)
	central.Members[0].DeletePod()
	script.awaitPhrase("OVNMemberDown")
	central.Reconcile()
	lab.Eventually(t, patience, func() error {
		central.Relabel()
		return script.lastLineHas("waiting for 1 release")
	})
	// The release is now all that holds the gate, and does so for longer than it takes to pass.
	time.Sleep(15 * time.Second)
	if script.ended() {
		t.Fatalf("it passed too early:\n%s", script.printed())
	}
	cluster.Apply(t, lab.CertManager(lab.Succeeded))
	script.awaitExit(0, central.Relabel)
	requireContains(t, script.printed(), "upgrading", "releases ready")
}

func TestTheGateFailsAtItsDeadlineAndOnCtrlC(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.Apply(t, lab.CertManager(lab.FirstAttempt))
	gate := func(wait string) *job { return startJob(t, cluster.Command(string(exporter()), "--wait="+wait)) }
	late := gate("20s")
	interrupted := gate("1h")
	interrupted.awaitPhrase("waiting for 1 release")
	lab.Check(t, interrupted.Process.Signal(os.Interrupt))
	interrupted.awaitExit(3, func() {})
	late.awaitExit(1, func() {})
	requireContains(t, interrupted.printed(), "Interrupted", "in progress")
	requireContains(t, late.printed(), "The time is up while waiting for 1 release")
}

func TestAcceptedFindingsAndFailOn(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.Apply(t, lab.DriftedTenant())
	connect := "--kubeconfig=" + cluster.ExporterKubeconfig
	accept := func(until string) string {
		return "--accept=" + lab.WriteFile(t, t.TempDir(), "accept.yaml",
			"version: 1\naccept:\n- {check: TenantHashDrift, labels: {tenant_namespace: tenant-s*}, reason: "+
				"being retired, until: "+until+"}\n")
	}
	for flag, want := range map[string]int{
		"--fail-on=warning":  1,
		"--fail-on=critical": 0,
		accept("2999-01-01"): 0,
		accept("2020-01-01"): 1,
	} {
		if _, exit := exporter().Once(t, connect, flag); exit != want {
			t.Errorf("%s: exit status %d, want %d", flag, exit, want)
		}
	}
	daemon := exporter().Start(t, connect, accept("2999-01-01"))
	if report := daemon.Report(); report.Status != "ok" || len(report.Accepted) != 1 {
		t.Errorf("%+v", report)
	}
	requireContains(t, daemon.Get("/"), "being retired")
	awaitDrift(t, daemon, "output", "tenant-shop")
}

// rollingReboot runs the manual's script, and plays the machines. comeBack is what a member does after its reboot.
func rollingReboot(t *testing.T, wantExit int, comeBack func(*lab.Central, *lab.Member)) (rebooted int) {
	cluster := lab.StartHealthyCluster(t)
	dir := t.TempDir()
	central := lab.StartCentral(t, cluster, lab.CentralOptions{Namespace: "cozy-kubeovn"})
	cluster.Shell(t,
		`for pod in $(kubectl -n cozy-kubeovn get pods -o name); do kubectl -n cozy-kubeovn patch $pod --type=merge -p \
  '{"metadata":{"ownerReferences":[{"apiVersion":"apps/v1","kind":"ReplicaSet",
			"name":"ovn-central","uid":"1","controller":true}]}}'; done`)
	cmd := manualsScript(t, cluster, 1, central.Members[0].Node(), central.Members[1].Node(), central.Members[2].Node())
	cmd.Env = append(cmd.Env, "WAIT=40s",
		"REBOOT=sh "+lab.WriteFile(t, dir, "reboot", "cd "+dir+"; touch $1; while [ -e $1 ]; do sleep 0.2; done"))
	startJob(t, cmd).awaitExit(wantExit, func() {
		for i, m := range central.Members {
			if _, err := os.Stat(filepath.Join(dir, m.Node())); err != nil {
				continue
			}
			m.PowerOff()
			central.Members[(i+1)%3].Each(func(d *lab.Database) {
				lab.Eventually(t, patience, func() error { return d.Write(1, time.Second) })
			})
			comeBack(central, m)
			rebooted++
			lab.Check(t, os.Remove(filepath.Join(dir, m.Node())))
		}
		central.Relabel()
	})
	return rebooted
}

func TestTheRollingRebootKeepsQuorumAndStopsByItself(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		exit, rebooted int
		comeBack       func(*lab.Central, *lab.Member)
	}{
		"all come back":    {0, 3, func(_ *lab.Central, m *lab.Member) { m.PowerOn() }},
		"one stays down":   {2, 1, func(*lab.Central, *lab.Member) {}},
		"one loses a disk": {2, 1, func(_ *lab.Central, m *lab.Member) { m.PowerOn(); m.Each((*lab.Database).Join) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if rebooted := rollingReboot(t, c.exit, c.comeBack); rebooted != c.rebooted {
				t.Errorf("%d nodes were rebooted, want %d", rebooted, c.rebooted)
			}
		})
	}
}
