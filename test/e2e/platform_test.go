package e2e

import (
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

func TestTheAppsAPIIsProbedThroughTheAggregator(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	api := lab.StartAppsAPI(t, cluster)
	flags := []string{"--kubeconfig=" + cluster.ExporterKubeconfig}
	expect := func(want ...string) {
		t.Helper()
		report, _ := exporter().Once(t, flags...)
		lab.Check(t, sameSet(checksOf(report, "probe"), want))
		for _, name := range []string{"tenants", "migration", "flux", "platform"} {
			if c := report.Collectors[name]; c.State != "ok" {
				t.Fatalf("%s: %+v", name, c)
			}
		}
	}

	expect()
	for _, defect := range []string{"list_kind", "resource_version", "openapi"} {
		api.SetDefect(defect)
		expect(defect + " AppsAPIBroken")
	}

	for _, burden := range []string{"slow", "throttle"} {
		api.SetDefect(burden)
		expect()
	}

	api.SetDefect("hang")
	daemon := lab.Launch(t, exporter().Command(flags...), lab.FreeAddress(t)).Await("/-/healthy")
	awaitState(t, daemon, "ok", "", "tenants", "migration", "flux")
	expect("available AppsAPIBroken")
	api.Stop()
	expect("available AppsAPIBroken")
}

func TestFluxRemediesWorkAsPasted(t *testing.T) {
	t.Parallel()
	cluster, daemon := startCozystack(t, only("flux", "--collector.platform")...)
	cluster.Apply(t, lab.UpgradeTrouble()...)
	labels := []string{"release", "cause", "hazard", "workload", "object", "component"}
	lasting := []string{"lonely HelmReleaseDependencyMissing", "db immutable_field HelmReleaseNeedsAction",
		"db WorkloadNotOperational", "cozystack-ui ComponentVersionSkew"}
	report := awaitFindings(t, daemon, labels, append(lasting,
		"parent HelmReleaseDeadlock", "child HelmReleaseDeadlock", "forced force_with_ssa UpgradeHazard",
		"stray CozystackObjectMisplaced")...)
	for _, f := range report.Findings {
		// No garbage collector runs here to finish a deletion.
		commands := strings.ReplaceAll(f.Commands(), "--cascade=orphan", "--cascade=orphan --wait=false")
		paste(t, cluster, commands)
		pasteAgain(t, cluster, commands)
	}
	// With the cycle broken, the parent's own timeout is what is left of it.
	awaitFindings(t, daemon, labels, append(lasting, "parent workload_not_ready HelmReleaseStuck")...)
	requireContains(t, cluster.Shell(t, "kubectl -n apps get statefulset db -o jsonpath={.metadata.finalizers}"),
		"orphan")
	requireClean(t, daemon.Get("/metrics"))
}
