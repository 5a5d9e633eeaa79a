package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

func TestARetryCycleFiresOnceAndClearsOnce(t *testing.T) {
	t.Parallel()
	cluster, daemon := startCozystack(t, only("flux")...)
	monitoring := lab.StartMonitoring(t, daemon)
	received := func() (got []string) {
		for _, n := range monitoring.Notifications() {
			for _, alert := range n.Alerts {
				got = append(got, alert.Status+" "+alert.Labels["alertname"]+" "+alert.Labels["release"])
			}
		}
		return got
	}
	cluster.Apply(t, append([]lab.Object{lab.CertManager(lab.FirstAttempt)}, lab.BehindCertManager()...)...)
	time.Sleep(2 * time.Second) // in which an ordinary upgrade could be taken for a fault

	cluster.Apply(t, lab.CertManager(lab.BetweenAttempts))
	cluster.BreakCertManager(t)
	for attempt := 0; attempt < 8 || len(received()) == 0; attempt++ {
		cluster.Apply(t, lab.CertManager([]lab.Attempt{lab.BetweenAttempts, lab.NextAttempt}[attempt%2]))
		time.Sleep(2 * time.Second)
		if attempt > 60 {
			t.Fatal("no alert arrived")
		}
	}
	lab.Eventually(t, patience, func() error {
		if f := daemon.Report().Findings[0]; f.Blocked != 5 || f.Since == "" ||
			!strings.Contains(f.Detail, "ImagePullBackOff") {
			return fmt.Errorf("%+v", f)
		}
		return nil
	})

	cluster.Apply(t, lab.CertManager(lab.Succeeded))
	lab.Eventually(t, patience, func() error {
		if len(received()) < 2 {
			return errors.New("the alert has not cleared")
		}
		return nil
	})
	if got, changes := received(), daemon.Report().Changes; len(changes) != 2 ||
		!slices.Equal(got, []string{"firing HelmReleaseStuck cert-manager", "resolved HelmReleaseStuck cert-manager"}) {
		t.Errorf("notifications %q, changes %v", got, changes)
	}
}

// randomReleases are Ready, failing, installing or waiting on any other, so that there are chains and cycles.
func randomReleases(seed uint64) (releases []lab.Object) {
	const size = 12
	random := rand.New(rand.NewPCG(seed, 0))
	namespace := fmt.Sprint("seed-", seed)
	for i := range size {
		name := fmt.Sprint("r", i)
		in := func(status, reason, message string) lab.Object {
			return lab.WithConditions(namespace, name, lab.Object{}, lab.Condition("Ready", status, reason, message))
		}
		waiter := lab.Waiter(namespace, name, fmt.Sprint(namespace, "/r", random.IntN(size)))
		releases = append(releases, []lab.Object{
			in("True", "InstallSucceeded", "Helm install succeeded"),
			in("False", "InstallFailed", "Helm install failed: no matches for kind"),
			in("Unknown", "Progressing", "Running 'install' action with timeout of 30m0s"), waiter, waiter, waiter,
		}[random.IntN(6)])
	}
	return releases
}

func TestFilesGiveTheFindingsOfTheLiveCluster(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	for seed := range uint64(15) {
		cluster.Apply(t, randomReleases(seed)...)
	}
	live, _ := exporter().Once(t, only("flux", "--kubeconfig="+cluster.Kubeconfig)...)
	for _, format := range []string{"get -o yaml", "get -o json", "describe"} {
		saved := lab.WriteFile(t, t.TempDir(), "saved", cluster.Shell(t, "kubectl "+format+" helmreleases -A"))
		if report, _ := exporter().Once(t, only("flux", "--from-file="+saved)...); len(live.Findings) < 15 ||
			!reflect.DeepEqual(verdicts(report), verdicts(live)) {
			t.Errorf("%s:\n%v\nlive:\n%v", format, verdicts(report), verdicts(live))
		}
	}
}

func verdicts(report lab.Report) (lines []string) {
	for _, f := range report.Findings {
		lines = append(lines, fmt.Sprint(f.Check, f.Labels, f.Blocked, f.Detail))
	}
	return lines
}

func TestWhatTheManualAsksForHoldsTheFaultsAndTheReportNoValue(t *testing.T) {
	t.Parallel()
	const password = "hunter2-Zx9"
	cluster := lab.StartHealthyCluster(t)
	central := lab.StartCentral(t, cluster, lab.CentralOptions{Namespace: "cozy-kubeovn"})
	failed := lab.Condition("Ready", "False", "InstallFailed",
		`Helm install failed: no matches for kind "`+password+`"`)
	cluster.Apply(t, lab.WithConditions("tenant-root", "db", lab.YAML(`values: {password: %s}`, password), failed))
	cluster.Shell(t, "kubectl -n tenant-root annotate helmrelease db note="+password)
	central.Members[2].NB.Join()
	central.Members[2].NB.AwaitConnected()
	blocks := blocksOf(t, "judging-files.md")

	report := paste(t, cluster, blocks[1]+"cat report.json")
	requireContains(t, report, "HelmReleaseStuck", "OVNStaleServer")
	if strings.Contains(report, password) {
		t.Errorf("a value was shown:\n%s", report)
	}

	collected := lab.WriteFile(t, t.TempDir(), "cluster.txt", paste(t, cluster, blocks[2]+"cat cluster.txt"))
	judged, _ := exporter().Once(t, "--from-file="+collected)
	lab.Check(t, sameSet(checksOf(judged), []string{"HelmReleaseStuck", "OVNStaleServer"}))
}
