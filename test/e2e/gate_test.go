package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

// manualsScript prepares one of the two scripts of the page on upgrades.
func manualsScript(t *testing.T, cluster *lab.Cluster, number int, args ...string) *exec.Cmd {
	script := withExporter(blocksOf(t, "upgrading-cozystack.md")[number])
	cmd := cluster.Command("sh", append([]string{"-c", script, "script"}, args...)...)
	cmd.Dir = t.TempDir()
	return cmd
}

func TestTheUpgradeScriptPassesAnOldFailureAndStopsAtANewOne(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.RunApps(t)
	lab.StartAppsAPI(t, cluster)
	for _, component := range []string{"cozystack-operator", "cozystack-api"} {
		cluster.Put(t, lab.Component("cozy-system", component, "v1.6.2", "worker-1", lab.Serving)...)
	}
	crash := func(app lab.App) { cluster.Put(t, app.Objects(map[string]lab.PodState{"worker-1": lab.Crashing})...) }
	crash(lab.Apps()[0])
	first := startJob(t, manualsScript(t, cluster, 0, "v1.6.2", "echo", "upgrading"))
	first.awaitExit(0, func() {})
	requireContains(t, first.printed(), "upgrading", "there before")

	// A second run in the same folder keeps the first baseline, so what has broken since is new.
	crash(lab.Apps()[2])
	again := manualsScript(t, cluster, 0, "v1.6.2", "true")
	again.Dir, again.Env = first.Dir, append(again.Env, "WAIT=15s")
	second := startJob(t, again)
	second.awaitExit(1, func() {})
	requireContains(t, second.printed(), "The time is up while waiting for ApplicationFailing app=cache")
}

func TestATenantWhoKeepsChangingDoesNotHoldTheGate(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	release := func(number int, status, reason string) lab.Object {
		return lab.WithConditions("tenant-busy", fmt.Sprint("app-", number%2), lab.Object{},
			lab.Condition("Ready", status, reason, "Running 'upgrade' action with timeout of 5m0s"))
	}
	cluster.Put(t, release(0, "Unknown", "Progressing"))
	gate := startJob(t, cluster.Command(string(exporter()), "--wait=10m"))
	gate.awaitPhrase("waiting for 1 release in progress: tenant-busy/app-0")
	// One of the two is always in progress.
	turn := 0
	gate.awaitExit(0, func() {
		turn++
		cluster.Put(t, release(turn, "Unknown", "Progressing"), release(turn-1, "True", "UpgradeSucceeded"))
		time.Sleep(2 * time.Second)
	})
	requireContains(t, gate.printed(), "1 release in progress")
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
