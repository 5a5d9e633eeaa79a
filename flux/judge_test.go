package flux

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kube/kubetest"
)

const (
	ready   = `, status: {conditions: [{type: Ready, status: "True"}]}`
	childOf = `, metadata: {labels: {helm.toolkit.fluxcd.io/name: a, helm.toolkit.fluxcd.io/namespace: ns}}`
	needsA  = `spec: {dependsOn: [{name: a}]}`
)

// judgeReleases names the releases a, b, c and so on.
func judgeReleases(t *testing.T, releases ...string) Verdict {
	s := snapshot{releases: map[kube.Key]helmRelease{}, foundationDBs: map[kube.Key]foundationDB{}, kubernetes: helm.ParseMinor("v1.33.0+k3s1")}
	for i, fields := range releases {
		kubetest.Put(s.releases, trimRelease, kubetest.Object(t, "ns", string(rune('a'+i)), fields))
	}
	kubetest.Put(s.foundationDBs, trimFoundationDB, kubetest.Object(t, "ns", "a", "spec: {}"))
	kubetest.Put(s.foundationDBs, trimFoundationDB, kubetest.Object(t, "ns", "b", "spec: {imageType: unified}"))
	return judge(s)
}

func failed(message string) string {
	return fmt.Sprintf(`status: {conditions: [{type: Ready, status: Unknown, message: Running}, {type: Released, status: "False", message: %q}]}`, message)
}

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		releases []string
		want     string
	}{
		{[]string{"spec: {}" + ready, needsA}, ""},
		{[]string{"", needsA + childOf, "spec: {dependsOn: [{name: b}]}"}, "a:Deadlock b:Deadlock"},
		{[]string{"", "spec: {dependsOn: [{name: c}]}" + childOf, needsA}, "a:Deadlock b:Deadlock c:Deadlock"},
		{[]string{"spec: {}" + ready, needsA + childOf + ready}, "a:latent_deadlock b:latent_deadlock"},
		{[]string{"spec: {install: {disableWait: true}}", needsA + childOf}, "a:Deadlock b:Deadlock"},
		{[]string{"spec: {upgrade: {disableWait: true}}", needsA + childOf}, ""},
		{[]string{"spec: {waitStrategy: {name: legacy}}", needsA + childOf}, ""},
		{[]string{"", "spec: {dependsOn: [{name: a, readyExpr: 'true'}]}" + childOf}, ""},
		{[]string{needsA}, "a:Deadlock"},
		{[]string{"spec: {}" + childOf}, ""},
		{[]string{"", "spec: {dependsOn: [{name: a}, {name: a, namespace: other}]}" + ready}, "b:DependencyMissing"},
		{[]string{"spec: {dependsOn: text, values: 3, upgrade: []}, status: []"}, ""},
		{[]string{failed("x: field is immutable"), failed("may not change once set"), failed("context deadline exceeded")}, "a:immutable_field b:immutable_field"},
		{[]string{failed("failed to create typed patch object"), failed(`"b" has no deployed releases`)}, "b:no_deployed_releases a:strict_schema"},
		{[]string{`status: {conditions: [{type: Ready, status: "True"}, {type: Released, status: "False", message: field is immutable}]}`}, ""},
		{[]string{"spec: {upgrade: {force: true, serverSideApply: enabled}}", "spec: {upgrade: {force: true}}"}, "a:force_with_ssa"},
		{[]string{"spec: {upgrade: {force: true, serverSideApply: enabled}}, " + failed("cannot use force conflicts and force replace together")}, "a:force_conflict"},
		{[]string{"spec: {values: {instanceProfile: centos.7}}", "spec: {values: {instanceProfile: centos.stream9}}"}, "a:deprecated_vm_profile"},
		{[]string{"spec: {values: {imageType: unified}}", "spec: {values: {imageType: unified}}", "spec: {values: {imageType: unified}}"}, "a:foundationdb_image_type"},
		{[]string{"spec: {values: {version: v1.32, addons: {fluxcd: {enabled: true}}}}", "spec: {values: {version: v1.32}}"}, "a:kubernetes_too_old"},
	} {
		var got []string
		for _, f := range judgeReleases(t, c.releases...).Findings {
			got = append(got, f.Labels["release"]+":"+cmp.Or(f.Labels["cause"], f.Labels["hazard"], strings.TrimPrefix(string(f.Check), "HelmRelease")))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q: got %q, want %q", c.releases, got, c.want)
		}
	}
}

func TestEveryMemberIsToldTheSameEdge(t *testing.T) {
	found := judgeReleases(t, "", "spec: {dependsOn: [{name: c}]}"+childOf, needsA).Findings
	if !strings.Contains(found[0].Detail, "ns/a waits for its child ns/b, which depends on ns/c, which depends on ns/a.") {
		t.Error(found[0].Detail)
	}
	for _, f := range found {
		if !strings.Contains(f.Remedy, "Remove ns/a from the dependsOn of ns/c") {
			t.Error(f.Remedy)
		}
	}
}

func TestAnOldClusterIsAHazard(t *testing.T) {
	if v := judge(snapshot{kubernetes: helm.ParseMinor("v1.9.0")}); len(v.Findings) != 1 || v.Findings[0].Severity != check.Informational {
		t.Errorf("%+v", v)
	}
}

func graphOf(dependsOn [][]int) snapshot {
	key := func(i int) kube.Key { return kube.Key{Name: strconv.Itoa(i)} }
	s := snapshot{releases: map[kube.Key]helmRelease{}}
	for i, targets := range dependsOn {
		var r helmRelease
		for _, target := range targets {
			r.dependsOn = append(r.dependsOn, dependency{key: key(target)})
		}
		s.releases[key(i)] = r
	}
	return s
}

func TestADeadlockIsExactlyAReleaseThatReachesItself(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		edges := make([][]int, 1+random.IntN(25))
		for range random.IntN(2 * len(edges)) {
			from := random.IntN(len(edges))
			edges[from] = append(edges[from], random.IntN(len(edges)))
		}
		reported := map[string]bool{}
		for _, f := range judge(graphOf(edges)).Findings {
			reported[f.Labels["release"]] = true
		}
		for start := range edges {
			reached := map[int]bool{}
			for queue := slices.Clone(edges[start]); len(queue) > 0; queue = queue[1:] {
				if !reached[queue[0]] {
					reached[queue[0]], queue = true, append(queue, edges[queue[0]]...)
				}
			}
			if reached[start] != reported[strconv.Itoa(start)] {
				t.Fatalf("seed %d: release %d in %v", seed, start, edges)
			}
		}
	}
}

func BenchmarkOneLongCycle(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		edges := make([][]int, size)
		for i := range edges {
			edges[i] = []int{(i + 1) % size}
		}
		s := graphOf(edges)
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			for b.Loop() {
				judge(s)
			}
		})
	}
}
