package flux

import (
	"fmt"
	"strings"
	"testing"

	"cozystack-exporter/internal/kube/kubetest"
)

func TestEachFailureGetsItsCauseAndNoValue(t *testing.T) {
	const lead, password = "Helm upgrade failed for release ns/timeout with chart is-invalid@1.0.0: ", "hunter2"
	for _, c := range [][3]string{
		{causeImmutableField,
			`StatefulSet.apps "db" is invalid: spec: updates to statefulset spec for fields other than replicas`,
			"StatefulSet"},
		{causeRenderError, "error merging manifests: parsing t.yaml: MalformedYAMLError: yaml: line 2", ""},
		{causeRenderError, "error while parsing post rendered output: x", ""},
		{causeRenderError, "type mismatch on sub: %!t(string=a)", ""},
		{causeKubernetesVersion, "chart requires kubeVersion: >=1.34 which is incompatible with Kubernetes v1.33", ""},
		{causeRemovedAPI, `current release manifest contains removed kubernetes api(s): no matches for kind "X"`,
			"stored"},
		{causeForceConflict, "invalid operation: cannot use server-side apply and force replace together", ""},
		{causeAPIUnreachable, `Get "https://192.0.2.1/version?timeout=32s": connect: connection refused`, ""},
		{causeAPIUnreachable, "create: failed to create: etcdserver: request timed out", ""},
		{causeAPIUnreachable, "dial tcp 192.0.2.1:443: i/o timeout", ""},
		{causeOther, "the timeout must be positive", ""},
		{causeWorkloadNotReady, "resource StatefulSet/apps/db not ready. status: InProgress, message: x",
			"StatefulSet apps/db"},
		{causeImmutableField, "may not change once set", ""},
		{causeStrictSchema, "failed to create typed patch object", ""},
		{causeNoDeployedReleases, `"a" has no deployed releases`, ""},
		{causeWorkloadNotReady, "timeout waiting for: [Deployment/apps/web status: 'InProgress']",
			"Deployment apps/web"},
		{causeMissingCRD, `resource mapping not found: no matches for kind "Issuer" in version "cert-manager.io/v1"`,
			"Issuer (cert-manager.io)"},
		{causeWebhookUnreachable,
			`failed calling webhook "w.example.org": Post "https://hook.certs.svc:443/v?timeout=30s": ` +
				`context deadline exceeded`, "w.example.org at Service certs/hook"},
		{causeRejected, `admission webhook "policy.example.org" denied the request: no`, "policy.example.org"},
		{causeRejected, `pods "x" is forbidden: exceeded quota`, "ResourceQuota"},
		{causeHookFailed, "pre-upgrade hooks failed: job migrate failed: BackoffLimitExceeded, timed out",
			"Job ns/migrate"},
		{causeRenderError, "execution error at (t.yaml:1:2): the field is immutable, timeout", ""},
		{causeOwnershipConflict,
			`ConfigMap "c" in namespace "ns" exists and cannot be imported into the current release`, "ConfigMap ns/c"},
		{causeReleaseTooLarge, `Secret "sh.helm" is invalid: data: Too long`, ""},
		{causeOther, "something new", ""},
	} {
		v := judged(t, snapshotOf(t, retrying(lead+c[1]+" "+password)))
		if brief(v) != "a:"+c[0] || !strings.Contains(v.Findings[0].Detail, c[2]) ||
			strings.Contains(fmt.Sprintf("%+v", v), password) {
			t.Errorf("%q gave %+v", c, v.Findings)
		}
	}
	expect(
		t, given("a:values_missing",
			state("False", "ValuesError",
				"could not resolve Secret chart values reference 'ns/v' with key 'k': not found", justNow)))
}

func TestATimeoutNamesThePodAndItsState(t *testing.T) {
	for _, row := range []struct{ status, want string }{
		{`phase: Pending, containerStatuses: [{state: {waiting: {reason: ImagePullBackOff, message: hunter2}}}]`,
			"fails its image pull (ImagePullBackOff)"},
		{`phase: Running, containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]`, "is in a crash loop"},
		{`phase: Pending, conditions: [{type: PodScheduled, status: "False", message: unbound PersistentVolumeClaims}]`,
			"waiting for a volume"},
		{`phase: Running`, "runs, but is not ready"},
	} {
		s := snapshotOf(t, retrying("timeout waiting for: [Deployment/ns/web status: 'InProgress']"))
		s.addPod(t, "web-0ther-5f6c7-aaaaa", "web-0ther-5f6c7", "phase: Pending")
		s.addPod(t, "web-6d4b75cb6d-x2k4q", "web-6d4b75cb6d", row.status)
		if detail := judged(t, s).Findings[0].Detail; !strings.Contains(detail, "Its pod web-6d4b75cb6d-x2k4q") ||
			!strings.Contains(detail, row.want) || strings.Contains(detail, "hunter2") {
			t.Errorf("%s gave %s", row.status, detail)
		}
	}
}

// addPod adds a pod of a ReplicaSet to what has been seen of the whole namespace.
func (s *snapshot) addPod(t *testing.T, name, replicaSet, status string) {
	if s.pods.namespaces == nil {
		s.pods.namespaces = map[string]*namespaceEvidence{"ns": {failing: map[ref]pod{}, whole: true}}
	}
	s.pods.namespaces["ns"].add(kubetest.Object(t, "ns", name,
		"metadata: {ownerReferences: [{kind: ReplicaSet, name: "+replicaSet+"}]}, status: {"+status+"}"), s.now)
}

func TestNothingIsClaimedOfPodsThatWereNotSeen(t *testing.T) {
	for _, c := range []struct {
		kind           string
		listed, claims bool
	}{{"Deployment", true, true}, {"Deployment", false, false}, {"VMCluster", true, false}} {
		s := snapshotOf(t, retrying("timeout waiting for: ["+c.kind+"/ns/web status: 'InProgress']"))
		if c.listed {
			s.addPod(t, "other-6d4b75cb6d-x2k4q", "other-6d4b75cb6d", "phase: Pending")
		}
		if detail := judged(t, s).Findings[0].Detail; strings.Contains(detail, "No pod") != c.claims {
			t.Errorf("%+v: %s", c, detail)
		}
	}
}

func TestOnlyAStatefulSetThatIsNamedIsDeleted(t *testing.T) {
	const refusal = "spec: Forbidden: updates to statefulset spec for fields other than replicas"
	for message, deletes := range map[string]bool{
		refusal: false,
		`StatefulSet.apps "db" is invalid: ` + refusal: true,
	} {
		remedy := judged(t, snapshotOf(t, retrying(message))).Findings[0].Remedy
		if strings.Contains(remedy, "delete statefulset") != deletes {
			t.Errorf("%s:\n%s", message, remedy)
		}
	}
}

func TestAPackagesReleaseIsNotPatched(t *testing.T) {
	for labels, patches := range map[string]bool{"": true, "cozystack.io/package: p": false} {
		parent := "metadata: {labels: {" + labels + "}}, spec: {upgrade: {force: true, serverSideApply: enabled}}"
		for _, f := range judged(t, snapshotOf(t, parent, needsA+childOf)).Findings {
			if strings.Contains(f.Remedy, "patch helmrelease") != patches {
				t.Errorf("%q:\n%s", labels, f.Remedy)
			}
		}
	}
}
