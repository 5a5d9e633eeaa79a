package e2e

import (
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

func TestTheRemedyOfAnAddOnActsInItsOwnCluster(t *testing.T) {
	t.Parallel()
	host := lab.StartHealthyCluster(t)
	guest := lab.StartCluster(t)
	statefulSet := lab.New("StatefulSet", "cozy-monitoring", "agent", lab.YAML(`
apiVersion: apps/v1
metadata: {labels: {helm.toolkit.fluxcd.io/name: agents, helm.toolkit.fluxcd.io/namespace: tenant-shop}}
spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}`))
	host.Apply(t, statefulSet)
	guest.Apply(t, statefulSet)
	host.Apply(t, lab.WithConditions("tenant-shop", "agents",
		lab.YAML(`{targetNamespace: cozy-monitoring, kubeConfig: {secretRef: {name: prod, key: super-admin.svc}}}`),
		lab.Condition("Ready", "False", "UpgradeFailed", `Helm upgrade failed: StatefulSet.apps "agent" is invalid: `+
			"spec: Forbidden: updates to statefulset spec for fields other than replicas are forbidden")))
	report, _ := exporter().Once(t, only("flux", "--kubeconfig="+host.Kubeconfig, "--context=lab")...)
	// The lab has no garbage collector to finish the deletion.
	remedy := strings.ReplaceAll(report.Findings[0].Commands(), "--cascade=orphan", "--cascade=orphan --wait=false")
	exists := func(c *lab.Cluster) bool {
		const kept = `kubectl -n cozy-monitoring get statefulsets -o 'jsonpath={.items[*].metadata}'`
		metadata := c.Shell(t, kept)
		return metadata != "" && !strings.Contains(metadata, "deletionTimestamp")
	}
	giveKubeconfig := func(content string) {
		host.Apply(t, lab.New("Secret", "tenant-shop", "prod",
			lab.Object{"data": lab.Object{"super-admin.conf": []byte(content)}}))
	}

	giveKubeconfig(lab.ReadFile(t, guest.Kubeconfig)) // which reads a file of this machine
	if out := paste(t, host, remedy); !exists(guest) {
		t.Fatalf("it used a kubeconfig that reads a local file:\n%s", out)
	}
	giveKubeconfig(guest.Shell(t, `token=$(cat "$(kubectl config view -o 'jsonpath={.users[0].user.tokenFile}')")
sed "s|tokenFile: [^}]*|token: $token|; s/lab/guest/g" "$KUBECONFIG"`))
	if out := paste(t, host, remedy); exists(guest) || !exists(host) {
		t.Errorf("it must delete the guest's StatefulSet alone:\n%s\n%s", remedy, out)
	}
}
