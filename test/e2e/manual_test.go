package e2e

import (
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

// blockWith returns the one shell block of a page of the manual that has a phrase.
func blockWith(t *testing.T, page, phrase string) string {
	t.Helper()
	for _, block := range blocksOf(t, page) {
		if strings.Contains(block, phrase) {
			return block
		}
	}
	t.Fatalf("%s has no block with %q", page, phrase)
	return ""
}

// startForTheManual has the kinds of a monitoring stack. run goes in the checkout, and stops at the first error.
func startForTheManual(t *testing.T) (cluster *lab.Cluster, run func(script string) string) {
	cluster = lab.StartHealthyCluster(t)
	for _, kind := range []string{"ServiceMonitor", "PrometheusRule"} {
		cluster.Apply(t, lab.CRD(kind, "monitoring.coreos.com/v1"))
	}
	cluster.Apply(t, lab.CRD("GrafanaDashboard", "grafana.integreatly.org/v1beta1"),
		lab.CRD("Tenant", "apps.cozystack.io/v1alpha1"), lab.CRD("Monitoring", "apps.cozystack.io/v1alpha1"),
		lab.New("Namespace", "", "cozy-kubeovn", nil))
	cluster.Shell(t, "kubectl wait --for=condition=Established crd --all")
	return cluster, func(script string) string {
		t.Helper()
		return cluster.Shell(t, "set -e; cd "+lab.Path()+"\n"+withExporter(script))
	}
}

func TestTheManualsInstallOnCozystack(t *testing.T) {
	t.Parallel()
	cluster, run := startForTheManual(t)
	run(blockWith(t, "install.md", "values-cozystack.yaml"))
	requireContains(t, run("kubectl get -A deploy,prometheusrules,grafanadashboards -o name"),
		"deployment.apps/cozystack-exporter", "prometheusrule", "grafanadashboard")

	for kind, name := range map[string]string{"Tenant": "root", "Monitoring": "monitoring"} {
		cluster.Apply(t, lab.New(kind, "tenant-root", name, lab.Object{"apiVersion": "apps.cozystack.io/v1alpha1"}))
	}
	requireContains(t, run(blockWith(t, "install.md", "patch tenants")), "root patched")
	requireContains(t, run(blockWith(t, "install.md", "patch monitorings")), "monitoring patched")

	dir := t.TempDir()
	lab.WriteFile(t, dir, "tls.crt", "a certificate")
	lab.WriteFile(t, dir, "tls.key", "a key")
	requireContains(t, run("cd "+dir+"; hash=HASH\n"+blockWith(t, "security.md", "web-config.yaml")),
		"secret/web created")
}

func TestTheManualsOtherInstalls(t *testing.T) {
	t.Parallel()
	_, run := startForTheManual(t)
	requireContains(t, run(blockWith(t, "install.md", "ovn: {namespace: kube-system}")), "STATUS: deployed")
	requireContains(t, run(blockWith(t, "alerts.md", "RUNBOOK_BASE_URL")), "cozystack-exporter-ovn created")

	// The packaged chart, away from the links that it has in the checkout.
	dir := t.TempDir()
	run("helm package deploy/cozystack-exporter -d " + dir)
	requireContains(t, run("cd "+dir+"; helm install packed *.tgz -n default --set prometheusRule.enabled=true"),
		"STATUS: deployed")
}

func TestTheManualsFirstCommandsAndItsSilence(t *testing.T) {
	t.Parallel()
	cluster, daemon := startCozystack(t)
	cluster.RunApps(t)
	requireContains(t, paste(t, cluster, strings.Join(blocksOf(t, "symptoms.md"), "")),
		"OK: no findings", "Applications of tenant-shop", "YES: worker-1 may go down")

	monitoring := lab.StartMonitoring(t, daemon)
	cluster.Shell(t, "alertmanager="+monitoring.AlertmanagerURL+"\n"+blockWith(t, "alerts.md", "amtool"))
	requireContains(t, lab.Must(lab.Fetch(monitoring.AlertmanagerURL+"/api/v2/silences"))(t), "HelmReleaseNotReady")
}
