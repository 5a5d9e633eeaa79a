package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

func poolState(p lab.Pool, state string) string {
	state, reason, _ := strings.Cut(state, ":")
	return fmt.Sprintf(
		`cozystack_nodegroup_state{kubernetes_cluster=%q,node_group=%q,reason=%q,release_namespace=%q,state=%q}`,
		p.Cluster, p.Name, reason, p.Namespace, state)
}

func TestAFleetGoesThroughTheMigration(t *testing.T) {
	t.Parallel()
	cluster, daemon := startCozystack(t, only("migration")...)
	web := lab.Pool{Namespace: "tenant-a", Cluster: "prod", Name: "web"}
	db := lab.Pool{Namespace: "tenant-a", Cluster: "prod", Name: "db"}
	long := lab.Pool{Namespace: "tenant-b", Cluster: "a-cluster-with-a-long-name", Name: "big-workers"}
	expect := func(ofWeb, ofDB, ofLong string, findings ...string) lab.Report {
		t.Helper()
		awaitSeries(t, daemon, "cozystack_nodegroup_state", poolState(web, ofWeb), poolState(db, ofDB),
			poolState(long, ofLong))
		return awaitFindings(t, daemon, []string{"node_group"}, findings...)
	}

	newCluster := lab.Release("tenant-b", "kubernetes-new", "Kubernetes",
		lab.YAML(`values: {addons: {ingressNginx: {enabled: true}}}`))
	cluster.Apply(t, lab.Stamp(54), web.Parent("db"), long.Parent(), newCluster)
	cluster.Apply(t, slices.Concat(web.Objects(false, false), db.Objects(false, false), long.Objects(false, false))...)
	before := expect("pending", "pending", "will_skip:name_too_long", "big-workers NodeGroupWillBeSkipped")
	requireContains(t, before.Findings[0].Remedy, "at most 9 characters")

	cluster.Apply(t, lab.HookJob(57), lab.Stamp(56))
	cluster.Apply(t, slices.Concat(web.Objects(true, true), []lab.Object{web.Child()}, db.Objects(true, true)[:2])...)
	expect("adopted", "pending", "will_skip:name_too_long", "big-workers NodeGroupWillBeSkipped")
	cluster.FailHookJob(t)
	expect("adopted", "pending", "will_skip:name_too_long", "big-workers NodeGroupWillBeSkipped", "MigrationStuck")

	cluster.Apply(t, db.Child(), lab.Stamp(57))
	after := expect("adopted", "at_risk", "at_risk", "db NodeGroupUnadopted", "big-workers NodeGroupAtRisk")
	for _, f := range after.Findings {
		cluster.Shell(t, f.Remedy)
	}
	pinned := expect("adopted", "partial", "skipped:name_too_long", "db NodeGroupUnadopted",
		"big-workers NodeGroupUnadopted")
	for _, f := range pinned.Findings {
		cluster.Shell(t, f.Remedy)
	}
	cluster.Delete(t, long.Objects(false, false)...)
	expect("adopted", "adopted", "absent:name_too_long")

	cluster.Delete(t, append(db.Objects(true, true), db.Child())...)
	expect("adopted", "absent", "absent:name_too_long")
	requireClean(t, daemon.Get("/metrics"))
}

func TestATemplateThatTheUpgradeWouldPruneIsKeptByItsRemedy(t *testing.T) {
	t.Parallel()
	cluster, daemon := startCozystack(t, only("migration")...)
	cluster.Apply(t, lab.Stamp(46), lab.New("EtcdCluster", "tenant-root", "etcd", nil),
		lab.New("KubeadmConfigTemplate", "tenant-a", "kubernetes-prod-md0",
			lab.YAML(`metadata: {annotations: {meta.helm.sh/release-name: kubernetes-prod}}`)))
	report := awaitFindings(t, daemon, []string{"hazard"}, "etcd_backup_target UpgradeHazard",
		"unpinned_bootstrap_template UpgradeHazard")
	paste(t, cluster, report.Findings[1].Commands())
	cluster.Apply(t, lab.New("Etcd", "", "cozy-default-etcd", nil))
	awaitHealthy(t, daemon)
}

func TestOneTenantCannotBlindTheExporter(t *testing.T) {
	t.Parallel()
	cluster, daemon := startCozystack(t)
	cluster.Apply(t, lab.HealthyCozystack()...)
	cluster.Apply(t, lab.DriftedTenant())
	cluster.Apply(t, lab.HostileObjects()...)
	awaitFindings(t, daemon, []string{"tenant_namespace"}, "tenant-shop TenantHashDrift", "ObjectNotJudged")
	lab.Eventually(t, patience, func() error {
		var refusals []string
		for series := range daemon.Metrics() {
			if groups := refusalPattern.FindStringSubmatch(series); groups != nil {
				refusals = append(refusals, groups[1]+groups[3]+" "+groups[2])
			}
		}
		return sameSet(refusals, []string{
			"tenant-large too_large", "tenant-deep too_deep", "tenant-typed parse_error", "tenant-bomb-child too_large",
			"tenant-wide-child too_large",
			"tenant-nested-child too_deep", "crowded too_many_node_groups", "large too_large", "typed malformed",
		})
	})
	exposition := daemon.Get("/metrics")
	requireClean(t, exposition)
	if strings.Contains(exposition, "\x1b") {
		t.Error("a control character reached /metrics")
	}
	if lines := strings.Count(exposition, "\ncozystack_"); lines > 150 {
		t.Errorf("%d series:\n%s", lines, exposition)
	}
	// The cap is the chart's memory limit.
	text := lab.Run(t, cluster.Command("prlimit", "--data=268435456", string(exporter()), "--once")).Stdout
	requireContains(t, text, `\x1b[2J`)
	if strings.Contains(text, "\x1b") {
		t.Errorf("an escape sequence reached the terminal: %q", text)
	}
}

var refusalPattern = regexp.MustCompile(
	`(?:kubernetes_cluster="(\w*)".*)?reason="(\w+)".*state="unknown"(?:,tenant_namespace="(.*)")?`)

func TestBlindSpotsAreNoGreenLight(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	lab.StartCentral(t, cluster, lab.CentralOptions{Namespace: "kube-system", Members: 1})
	flags := []string{"--kubeconfig=" + cluster.ExporterKubeconfig}
	report, exit := exporter().Once(t, flags...)
	requireContains(t, report.Collectors["ovn"].Error, "runs in kube-system")
	if exit != 3 {
		t.Errorf("ovn-central in another namespace gives exit status %d", exit)
	}

	daemon := exporter().Start(t, append(flags, "--ovn.namespace=kube-system")...)
	cluster.Apply(t, lab.New("ConfigMap", "cozy-system", "cozystack-version", lab.YAML(`data: {version: v57}`)))
	awaitFindings(t, daemon, []string{"reason"}, "unreadable_stamp ObjectNotJudged")
	cluster.Delete(t, lab.Stamp(57))
	awaitFindings(t, daemon, []string{"reason"}, "missing ObjectNotJudged")
	cluster.Apply(t, lab.Stamp(57))
	awaitHealthy(t, daemon)
	cluster.Delete(t, lab.CRD("MachineDeployment", lab.CustomKinds()["MachineDeployment"]))
	awaitFindings(t, daemon, []string{"collector"}, "migration ObjectNotJudged")
	cluster.Delete(t, lab.CRD("HelmRelease", lab.CustomKinds()["HelmRelease"]))
	awaitFindings(t, daemon, []string{"collector"}, "flux ObjectNotJudged")
}
