package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kube/kubetest"
)

const (
	longAgo, justNow = "2026-01-01T00:00:00Z", "2026-01-02T11:59:50Z"

	ready   = `, status: {conditions: [{type: Ready, status: "True", lastTransitionTime: "` + longAgo + `"}]}`
	childOf = `, metadata: {labels: {helm.toolkit.fluxcd.io/name: a, helm.toolkit.fluxcd.io/namespace: ns}}`
	needsA  = `spec: {dependsOn: [{name: a}]}`
)

// snapshotOf names the releases a, b, c and so on.
func snapshotOf(t testing.TB, releases ...string) snapshot {
	specs := map[kube.Key]helmRelease{}
	dbs := map[kube.Key]foundationDB{}
	s := snapshot{
		progress:     map[kube.Key]progress{},
		chartSources: map[string]map[kube.Key]chartSource{},
		kubernetes:   helm.ParseMinor("v1.33.0+k3s1"),
		now:          kube.Time("2026-01-02T12:00:00Z"),
		holds:        func(string, string) bool { return true },
	}
	for i, fields := range releases {
		object := kubetest.Object(t, "ns", string(rune('a'+i)), fields)
		kubetest.Put(specs, trimRelease, object)
		kubetest.Put(s.progress, trimProgress(false), object)
	}
	for kind := range chartSourceKinds() {
		s.chartSources[kind] = map[kube.Key]chartSource{}
	}
	kubetest.Put(dbs, trimFoundationDB, kubetest.Object(t, "ns", "a", "spec: {}"))
	kubetest.Put(dbs, trimFoundationDB, kubetest.Object(t, "ns", "b", "spec: {imageType: unified}"))
	s.layout = new(layOut(specs, dbs))
	return s
}

// state is a status with only the condition Ready.
func state(status, reason, message, since string) string {
	return fmt.Sprintf(
		`status: {conditions: [{type: Ready, status: %q, reason: %q, message: %q, lastTransitionTime: %q}]}`, status,
		reason, message, since)
}

// retrying is a release in the attempt that follows a failure.
func retrying(message string) string {
	return fmt.Sprintf(`status: {conditions: [{type: Ready, status: Unknown, message: Running, lastTransitionTime: `+
		`%q}, {type: Released, status: "False", message: %q}]}`, justNow, message)
}

func waitsOn(name string) string {
	return "spec: {dependsOn: [{name: " + name + "}]}, " +
		state("False", "DependencyNotReady", "dependency 'ns/"+name+"' is not ready", longAgo)
}

func installing(since string) string {
	return state("Unknown", "Progressing", "Running 'install' action with timeout of 5m0s", since)
}

// brief gives each finding as subject:cause, with +N if it blocks any release.
func brief(v domain.Verdict) string {
	var words []string
	for _, f := range v.Findings {
		word := cmp.Or(f.Labels["release"], f.Labels["source"], f.Labels["package"]) + ":" +
			cmp.Or(f.Labels["cause"], f.Labels["hazard"], strings.TrimPrefix(string(f.Check), "HelmRelease"))
		if f.Blocked != nil && *f.Blocked > 0 {
			word += fmt.Sprint("+", *f.Blocked)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func judged(t *testing.T, s snapshot) domain.Verdict {
	t.Helper()
	v := judge(s).Verdict
	checktest.RequireSoundRemedies(t, v.Findings)
	return v
}

type releaseCase struct {
	releases []string
	want     string
}

func expect(t *testing.T, cases ...releaseCase) {
	t.Helper()
	for _, c := range cases {
		if got := brief(judged(t, snapshotOf(t, c.releases...))); got != c.want {
			t.Errorf("%q: got %q, want %q", c.releases, got, c.want)
		}
	}
}

func given(want string, releases ...string) releaseCase { return releaseCase{releases, want} }

func TestCycles(t *testing.T) {
	const withHistory = `, status: {history: [{version: 1}], conditions: [{type: Ready, status: "True"}]}`
	expect(t,
		given("", "spec: {}"+ready, needsA+ready),
		given("a:Deadlock+2 b:Deadlock+2", "", needsA+childOf, "spec: {dependsOn: [{name: b}]}"),
		given("a:Deadlock+2 b:Deadlock+2 c:Deadlock+2", "", "spec: {dependsOn: [{name: c}]}"+childOf, needsA),
		given("a:latent_deadlock b:latent_deadlock", "spec: {}"+ready, needsA+childOf+ready),
		given("a:Deadlock+1 b:Deadlock+1", "spec: {install: {disableWait: true}}", needsA+childOf),
		given("", "spec: {upgrade: {disableWait: true}}", needsA+childOf),
		given("", "spec: {waitStrategy: {name: legacy}}", needsA+childOf),
		given("", "", "spec: {dependsOn: [{name: a, readyExpr: 'true'}]}"+childOf),
		given("a:Deadlock", needsA),
		given("", "spec: {}"+childOf),
		// A history without an inventory is helm-controller 1.4, which waits for no child release.
		given("", "spec: {}"+withHistory, needsA+childOf+withHistory),
	)
}

func TestHazards(t *testing.T) {
	const force = "spec: {upgrade: {force: true, serverSideApply: enabled}}"
	expect(t,
		given("b:DependencyMissing", "spec: {}"+ready,
			"spec: {dependsOn: [{name: a}, {name: a, namespace: other}]}"+ready),
		given("", "spec: {dependsOn: text, values: 3, upgrade: []}, status: []"),
		given("a:force_with_ssa", force, "spec: {upgrade: {force: true}}"),
		given("a:force_conflict", force+", "+retrying("cannot use force conflicts and force replace together")),
		given("a:deprecated_vm_profile", "spec: {values: {instanceProfile: centos.7}}",
			"spec: {values: {instanceProfile: centos.stream9}}"),
		given("a:foundationdb_image_type", "spec: {values: {imageType: unified}}",
			"spec: {values: {imageType: unified}}", "spec: {values: {imageType: unified}}"),
		given("a:kubernetes_too_old", "spec: {values: {version: v1.32, addons: {fluxcd: {enabled: true}}}}",
			"spec: {values: {version: v1.32}}"),
	)
	old := snapshotOf(t)
	old.kubernetes = helm.ParseMinor("v1.9.0")
	if v := judge(old); len(v.Findings) != 1 || v.Findings[0].Severity != check.Informational {
		t.Errorf("%+v", v)
	}
}

func TestOnlyTheRootIsAFinding(t *testing.T) {
	const suspendedSpec, goneSince = "spec: {suspend: true}", `metadata: {deletionTimestamp: %q}`
	expect(t,
		given("a:workload_not_ready+2", retrying("context deadline exceeded"), waitsOn("a"), waitsOn("b")),
		given("b:render_error+2 a:rejected", retrying("x is forbidden"), retrying("parse error at (x)"), waitsOn("b"),
			waitsOn("c")),
		given("", installing(justNow), waitsOn("a"), waitsOn("b")),
		given("a:not_reconciled+1", installing(longAgo), waitsOn("a")),
		given("", state("True", "", "", justNow), waitsOn("a")),
		given("b:not_reconciled", "spec: {}"+ready, waitsOn("a")),
		given("", suspendedSpec),
		given("a:suspended+1", suspendedSpec, waitsOn("a")),
		given("", suspendedSpec+ready, needsA+ready),
		given("", fmt.Sprintf(goneSince, justNow)+ready),
		given("a:uninstall_stuck", fmt.Sprintf(goneSince, longAgo)+ready),
		given("a:not_reconciled", `metadata: {creationTimestamp: "`+longAgo+`"}`),
		given("b:missing_crd+1", retrying("timeout waiting for: [HelmRelease/ns/b status: 'InProgress']"),
			retrying("no matches for kind")+childOf),
		given("",
			`status: {conditions: [{type: Ready, status: "True"}, {type: Released, status: "False", message: `+
				`field is immutable}]}`),
		given("",
			`metadata: {generation: 2}, status: {conditions: [{type: Ready, status: Unknown}, {type: `+
				`Released, status: "False", observedGeneration: 1, message: timeout}]}`),
	)
}

func TestSourcesAndPackages(t *testing.T) {
	fetches := "spec: {chartRef: {kind: OCIRepository, name: s}}, " +
		state("False", "SourceNotReady", "OCIRepository 'ns/s' is not ready: no", longAgo)
	needsQ := `status: {dependencies: {q: {ready: false}}, conditions: [{type: Ready, status: "False", reason: ` +
		`DependenciesNotReady}]}`
	const conflict = "Operation cannot be fulfilled on helmreleases: the object has been modified"
	broken := state("False", "OCIArtifactPullFailed", "", justNow)
	for _, c := range []struct {
		releases     []string
		chartSources [][3]string
		want         string
	}{
		{[]string{fetches, waitsOn("a")}, [][3]string{{"OCIRepository", "s", broken}}, "s:SourceNotReady+2"},
		{[]string{fetches}, nil, "a:source_not_ready"},
		{nil, [][3]string{{"OCIRepository", "s", state("Unknown", "Progressing", "", justNow)}}, ""},
		{nil, [][3]string{{"OCIRepository", "s", state("Unknown", "Progressing", "", longAgo)}}, "s:SourceNotReady"},
		{nil, [][3]string{{"OCIRepository", "s", "spec: {suspend: true}, " + broken}}, ""},
		{nil,
			[][3]string{{"HelmRepository", "s", `metadata: {creationTimestamp: "` + longAgo + `"}, spec: {type: oci}`}},
			""},
		{nil, [][3]string{{"OCIRepository", "s", broken},
			{kindPackageSource, "p", "spec: {sourceRef: {kind: OCIRepository, name: s, namespace: ns}}, " + broken}},
			"s:SourceNotReady"},
		{nil, [][3]string{{kindPackage, "p", needsQ}}, "p:dependency_missing"},
		{nil, [][3]string{{kindPackage, "p", needsQ},
			{kindPackage, "q", state("False", "VariantNotFound", "", justNow)}}, "q:variant_missing"},
		{nil, [][3]string{{kindPackage, "q", needsQ}}, "q:dependency_cycle"},
		{[]string{"metadata: {labels: {cozystack.io/package: p}}, " + waitsOn("gone")},
			[][3]string{{kindPackage, "p", needsQ}}, "p:dependency_missing+1"},
		{nil, [][3]string{{kindPackage, "p", state("False", "HelmReleaseFailed", conflict, justNow)}}, ""},
		{nil, [][3]string{{kindPackage, "p", state("False", "HelmReleaseFailed", conflict, longAgo)}},
			"p:release_write_failed"},
		{nil, [][3]string{{kindPackage, "p", state("False", "HelmReleaseFailed", "is forbidden", justNow)}},
			"p:release_write_failed"},
	} {
		s := snapshotOf(t, c.releases...)
		for _, o := range c.chartSources {
			namespace := "ns"
			if strings.HasPrefix(o[0], kindPackage) {
				namespace = ""
			}
			kubetest.Put(s.chartSources[o[0]], trimChartSource(o[0], false), kubetest.Object(t, namespace, o[1], o[2]))
		}
		if got := brief(judged(t, s)); got != c.want {
			t.Errorf("%q and %q: got %q, want %q", c.releases, c.chartSources, got, c.want)
		}
	}
}

func TestAVerdictExpiresWhenTimeAloneChangesIt(t *testing.T) {
	s := snapshotOf(t, installing(justNow))
	expires := judge(s).Expires
	for offset, want := range map[time.Duration]string{0: "", time.Second: "a:not_reconciled"} {
		s.now = expires.Add(offset)
		if brief(judge(s).Verdict) != want {
			t.Errorf("%s after %s: %q", offset, expires, brief(judge(s).Verdict))
		}
	}
}

func TestWorkInProgressHasItsOwnDeadlineOrThatOfWhatItWaitsFor(t *testing.T) {
	deadline := kube.Time(justNow).Add(2*5*time.Minute + helm.Slack)
	var want []domain.Work
	for _, name := range []string{"a", "b", "c"} {
		want = append(want, domain.Work{
			Kind:     workRelease,
			Subject:  kube.Key{Namespace: "ns", Name: name},
			Deadline: deadline,
		})
	}
	if got := judge(snapshotOf(t, installing(justNow), waitsOn("a"), waitsOn("b"))).Pending; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryMemberIsToldTheSameEdge(t *testing.T) {
	found := judge(snapshotOf(t, "", "spec: {dependsOn: [{name: c}]}"+childOf, needsA)).Findings
	if !strings.Contains(found[0].Detail,
		"ns/a waits for its child ns/b, which depends on ns/c, which depends on ns/a.") {
		t.Error(found[0].Detail)
	}
	for _, f := range found {
		if !strings.Contains(f.Remedy, "Remove ns/a from the dependsOn of ns/c") {
			t.Error(f.Remedy)
		}
	}
}

func TestWhatAControllerIsInTheMidstOfIsNoFault(t *testing.T) {
	unlocked := func(since string) string {
		return fmt.Sprintf(`status: {conditions: [{type: Ready, status: Unknown, lastTransitionTime: %q}, `+
			`{type: Released, status: "False", reason: PendingRelease, message: Unlocked Helm release ns/a.v2}]}`,
			since)
	}
	betweenPatches := func(since string) string {
		return fmt.Sprintf(`metadata: {generation: 2, managedFields: [{time: %q}]}, status: {observedGeneration: 1, `+
			`conditions: [{type: Ready, status: "True", observedGeneration: 2, lastTransitionTime: %q}]}`,
			longAgo, since)
	}
	expect(t,
		given("", unlocked(justNow)),
		given("a:not_reconciled", unlocked(longAgo)),
		given("", betweenPatches(justNow)),
		given("a:not_reconciled", betweenPatches(longAgo)),
	)
}
