package flux

import (
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
)

const addOn = "spec: {releaseName: dns, targetNamespace: ns, storageNamespace: records, " +
	"kubeConfig: {secretRef: {name: a-admin-kubeconfig, key: super-admin.svc}}}, "

func TestAnAddOnIsExplainedByItsOwnCluster(t *testing.T) {
	const host = `status: {inventory: {entries: [{id: _issuers.cert-manager.io_x_CustomResourceDefinition}, ` +
		`{id: certs_hook__Service}, {id: _hook_x_ValidatingWebhookConfiguration}]}, conditions: [{type: ` +
		`Ready, status: "True"}]}`
	for _, c := range []struct{ message, command string }{
		{"timeout waiting for: [Deployment/ns/web status: 'InProgress']", "-n ns get pods"},
		{`no matches for kind "Issuer" in version "cert-manager.io/v1"`, "-n ns get pods"},
		{`failed calling webhook "w": Post "https://hook.certs.svc:443"`, "-n certs get pods"},
		{`"dns" has no deployed releases`, "-n records get secrets -l owner=helm,name=dns"},
		{`StatefulSet.apps "db" is invalid: updates to statefulset spec for fields other than`,
			"-n ns delete statefulset"},
	} {
		s := snapshotOf(t, host, addOn+retrying(c.message))
		s.addPod(t, "web-6d4b75cb6d-x2k4q", "web-6d4b75cb6d", "phase: Pending")
		f := check.WithKubectlFlags(judged(t, s).Findings[0], []string{"--context=host"})
		if !strings.HasSuffix(f.Detail, "in the tenant cluster ns/a.") || strings.Contains(f.Detail, "x2k4q") ||
			strings.Contains(f.Detail, "HelmRelease ns/a") {
			t.Error(f.Detail)
		}
		if !strings.Contains(f.Remedy, `kubectl --kubeconfig="$config" `+c.command) ||
			!strings.Contains(f.Remedy, `kubectl --context=host -n ns get secret a-admin-kubeconfig`) {
			t.Errorf("want %q in\n%s", c.command, f.Remedy)
		}
	}
}

func TestOneClusterOutOfReachIsOneFinding(t *testing.T) {
	cutOff := func(message, created string) string {
		return addOn + `metadata: {creationTimestamp: "` + created + `"}, ` +
			state("False", "StateError", message, justNow)
	}
	const silent, unwritten = "dial tcp: i/o timeout", "could not get KubeConfig secret 'ns/a-admin-kubeconfig'"
	expect(t,
		given("a:cluster_unreachable+3", "spec: {}"+ready, cutOff(silent, longAgo),
			cutOff(silent, longAgo), waitsOn("b")),
		given("a:cluster_unreachable+2", "spec: {}"+ready, cutOff(unwritten, longAgo), cutOff(unwritten, justNow)),
		given("", "spec: {}"+ready, cutOff(unwritten, justNow), cutOff(silent, justNow)),
	)
}
