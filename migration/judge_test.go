package migration

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kube/kubetest"
)

const (
	before, after = 54, 57

	parent, child = "kubernetes-c", "kubernetes-nodes-c-p"
)

type world struct {
	*snapshot
	t *testing.T
}

func newWorld(t *testing.T, version int) world {
	return world{&snapshot{
		releases:      map[kube.Key]helmRelease{},
		deployments:   map[kube.Key]machineDeployment{},
		healthChecks:  map[kube.Key]ownership{},
		templates:     map[kube.Key]ownership{},
		controlPlanes: map[kube.Key]helm.Minor{},
		databases:     map[kube.Key]ownership{},
		poolsServed:   true,
		skipsListed:   true,
		now:           kube.Time("2026-01-02T12:00:00Z"),
		stamp:         &stamp{version, true},
	}, t}
}

func key(name string) kube.Key { return kube.Key{Namespace: "ns", Name: name} }

func (w world) release(name, kind, values string) {
	kubetest.Put(w.releases, trimRelease, kubetest.Object(w.t, "ns", name,
		fmt.Sprintf(`metadata: {labels: {apps.cozystack.io/application.kind: %q}}, spec: {values: %s}`, kind, values)))
}

func (w world) declare(cluster, groups string) {
	w.release(parentPrefix+cluster, "Kubernetes", "{nodeGroups: "+groups+"}")
}

func (w world) child(cluster, pool string) {
	w.release(childPrefix+cluster+"-"+pool, "KubernetesNodes", fmt.Sprintf("{cluster: %q}", cluster))
}

// live adds a pool's objects as the release of its cluster applied them.
func (w world) live(cluster, pool, owner string, kept bool) {
	name := parentPrefix + cluster + "-" + pool
	o := ownership{owner: owner, kept: kept}
	w.deployments[key(name)] = machineDeployment{
		ownership: o,
		parent:    parentPrefix + cluster,
		appliedBy: parentPrefix + cluster,
	}
	w.healthChecks[key(name)] = o
	w.templates[key(name+"-00ff00")] = o
}

func (w world) changeDeployment(change func(*machineDeployment)) {
	md := w.deployments[key(parent+"-p")]
	change(&md)
	w.deployments[key(parent+"-p")] = md
}

func (w world) digest() string {
	v := judge(w.snapshot, after)
	checktest.RequireSoundRemedies(w.t, v.Findings)
	var words []string
	for _, g := range v.nodeGroups {
		word := fmt.Sprintf("%s/%.12s=%s", g.Cluster, g.Name, g.State)
		if g.Reason != "" {
			word += ":" + g.Reason
		}
		words = append(words, word)
	}
	for _, f := range v.Findings {
		words = append(words, strings.TrimPrefix(string(f.Check), "NodeGroup"))
	}
	return strings.Join(words, " ")
}

func TestStates(t *testing.T) {
	groups := func(text string) func(world) { return func(w world) { w.declare("c", text) } }
	only := func(pool, text string) func(world) {
		return func(w world) { clear(w.deployments); w.declare("c", text); w.live("c", pool, parent, false) }
	}
	adopted := func(then func(world)) func(world) {
		return func(w world) { w.live("c", "p", child, true); w.child("c", "p"); then(w) }
	}
	name34 := strings.Repeat("x", 34)
	name35 := strings.Repeat("x", 35)
	for name, c := range map[string]struct {
		stamp  int
		change func(world)
		want   string
	}{
		"not upgraded yet":       {before, func(world) {}, "c/p=pending"},
		"implicit md0":           {before, only("md0", "false"), "c/md0=pending"},
		"md0 from the old chart": {47, only("md0", "{q: {}}"), "c/md0=pending c/q=absent"},
		"md0 no longer declared": {48, only("md0", "{q: {}}"),
			"c/md0=will_skip:undeclared c/q=absent WillBeSkipped"},
		"53 characters": {before, only(name34, "{"+name34+": {}}"), "c/xxxxxxxxxxxx=pending"},
		"54 characters": {before, only(name35, "{"+name35+": 1}"),
			"c/xxxxxxxxxxxx=will_skip:name_too_long WillBeSkipped"},
		"a dotted key":            {before, only("a.b", "{a.b: {}}"), "c/a.b=will_skip:invalid_name WillBeSkipped"},
		"a key no object can get": {before, groups(`{p: {}, "A\n": {}}`), "c/A\n=absent:invalid_name c/p=pending"},
		"an empty list":           {before, groups("[]"), "c/p=will_skip:nodegroups_not_object WillBeSkipped"},
		"an empty string":         {before, groups(`""`), "c/p=will_skip:nodegroups_not_object WillBeSkipped"},
		"a null group":            {before, groups("{p: null}"), "c/p=will_skip:group_not_object WillBeSkipped"},
		"a list for a number": {before, groups("{p: {minReplicas: [1]}}"),
			"c/p=will_skip:non_scalar_field WillBeSkipped"},
		"wrong roles are let by": {before, groups("{p: {roles: text}}"), "c/p=pending"},
		"a foreign owner": {before, func(w world) { w.live("c", "p", "other", false) },
			"c/p=will_skip:foreign_owner WillBeSkipped"},
		"an unlabelled parent": {before, func(w world) {
			w.release(parent, "", "{nodeGroups: {p: {}}}")
		}, "c/p=will_skip:undeclared WillBeSkipped"},
		"values of a wrong type": {before, func(w world) { w.release(parent, "Kubernetes", "5") },
			"c/=unknown:malformed c/p=unknown:malformed ObjectNotJudged"},
		"an unreadable stamp": {before, func(w world) { w.stamp.readable = false },
			"c/p=unknown:unreadable_stamp ObjectNotJudged"},
		"a deleted stamp": {after, func(w world) { w.stamp = nil }, "c/p=unknown:no_stamp ObjectNotJudged"},
		"files without a stamp": {after, func(w world) { w.stamp, w.stampUnseen = nil, true },
			"c/p=unknown:no_stamp"},
		"another migration's stamp": {after, func(w world) { w.skipsListed = false }, "c/p=pending"},
		"a child alone is no trace": {after, func(w world) { w.skipsListed = false; w.child("c", "q") },
			"c/p=pending c/q=provisioning"},
		"keep is a trace": {after, func(w world) {
			w.skipsListed = false
			w.live("c", "q", parent, true)
		}, "c/p=at_risk c/q=skipped:undeclared AtRisk Unadopted"},
		"a ComputePlane, before": {before, computePlane, "c/p=pending"},
		"a ComputePlane, after":  {after, computePlane, "c/p=at_risk AtRisk"},
		"not Cozystack's":        {after, func(w world) { clear(w.releases) }, ""},
		"a new cluster":          {after, func(w world) { clear(w.deployments); w.declare("c", "null") }, ""},
		"deleted on purpose":     {after, func(w world) { clear(w.deployments) }, "c/p=absent"},
		"provisioning":           {after, adopted(func(w world) { clear(w.deployments) }), "c/p=provisioning"},
		"being deleted": {after, func(w world) {
			w.changeDeployment(func(md *machineDeployment) { md.deleting = true })
		}, "c/p=deleting"},
		"adopted": {after, adopted(func(world) {}), "c/p=adopted"},
		"a native pool": {after, adopted(func(w world) {
			w.changeDeployment(func(md *machineDeployment) { md.kept, md.appliedBy = false, child })
		}), "c/p=adopted"},
		"handed over by hand":     {before, func(w world) { w.live("c", "p", child, false) }, "c/p=at_risk AtRisk"},
		"missed by the migration": {after, func(world) {}, "c/p=at_risk AtRisk"},
		"never Helm's":            {after, func(w world) { w.live("c", "p", "", false) }, "c/p=at_risk Unadopted"},
		"an old template unpinned": {
			after, adopted(func(w world) { w.templates[key(parent+"-p-abcdef")] = ownership{owner: parent} }),
			"c/p=at_risk Unadopted",
		},
		"a template of another pool": {after, adopted(func(w world) {
			w.templates[key(parent+"-p-q-abcdef")] = ownership{}
		}), "c/p=adopted"},
		"taken back": {after, adopted(func(w world) { w.live("c", "p", parent, true) }),
			"c/p=partial Unadopted"},
		"orphaned": {after, func(w world) { w.live("c", "p", child, true) }, "c/p=orphaned Unadopted"},
		"pinned": {after, func(w world) {
			w.declare("c", "{p: 1}")
			w.live("c", "p", parent, true)
		}, "c/p=skipped:group_not_object Unadopted"},
		"a cluster has the name": {before, func(w world) { w.declare("nodes-c-p", "null") },
			"c/p=name_collision Unadopted"},
		"two claims to a name": {before, func(w world) { only("a-b", "{a-b: {}}")(w); w.declare("c-a", "{b: {}}") },
			"c/a-b=name_collision c-a/b=name_collision Unadopted Unadopted"},
		"a child at another's workers": {after, func(w world) { only("a-b", "{a-b: {}}")(w); w.child("c-a", "b") },
			"c/a-b=name_collision c-a/b=name_collision Unadopted Unadopted"},
		"a child without a cluster": {after, func(w world) {
			w.release("kubernetes-nodes-x", "KubernetesNodes", "{cluster: 1}")
			clear(w.deployments)
		},
			"/kubernetes-n=unknown:malformed c/p=absent ObjectNotJudged"},
		"a version ahead": {after, adopted(func(w world) {
			w.controlPlanes[key(parent)] = helm.ParseMinor("v1.9.3")
			w.release(child, "KubernetesNodes", "{cluster: c, version: v1.10}")
		}), "c/p=adopted VersionAhead"},
		"a version behind": {after, adopted(func(w world) {
			w.controlPlanes[key(parent)] = helm.ParseMinor("v1.33.0")
			w.release(child, "KubernetesNodes", "{cluster: c, version: v1.31.9}")
		}), "c/p=adopted"},
		"ingress without a pool": {before, ingress(false), "c/p=pending IngressWithoutNodeGroup"},
		"ingress with a pool":    {before, ingress(true), "c/p=pending"},
		"stuck":                  {before, func(w world) { w.hook = &hook{target: 55} }, "c/p=pending MigrationStuck"},
		"running":                {before, func(w world) { w.hook = &hook{target: 55, created: w.now} }, "c/p=pending"},
		"young, but failed": {before, func(w world) {
			w.hook = &hook{target: 55, created: w.now, failed: true}
		}, "c/p=pending MigrationStuck"},
		"young, after a failure": {before, func(w world) {
			w.hook = &hook{target: 55, created: w.now}
			w.releases[helm.PlatformRelease()] = helmRelease{failing: true}
		}, "c/p=pending MigrationStuck"},
		"the CRD is gone": {before, func(w world) { w.poolsServed = false }, "ObjectNotJudged"},
		"a failed Job of old": {before, func(w world) { w.hook = &hook{target: before, failed: true} },
			"c/p=pending"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.stamp)
			w.declare("c", "{p: {}}")
			w.live("c", "p", parent, false)
			c.change(w)
			if w.digest() != c.want {
				t.Errorf("got %q, want %q", w.digest(), c.want)
			}
		})
	}
}

func computePlane(w world) {
	kubetest.Put(w.releases, trimRelease,
		kubetest.Object(w.t, "ns", parent, `metadata: {labels: {internal.cozystack.io/computeplane: "true"}}`))
}

func ingress(served bool) func(world) {
	return func(w world) {
		w.release(parent, "Kubernetes", "{nodeGroups: {p: {}}, addons: {ingressNginx: {enabled: true}}}")
		w.changeDeployment(func(md *machineDeployment) { md.ingress = served })
	}
}

func TestSeaweedFS(t *testing.T) {
	for _, c := range []struct {
		stamp  int
		db     ownership
		status string
		atRisk bool
	}{
		{43, ownership{owner: "seaweedfs-system"}, "", false},
		{43, ownership{owner: "s-system"}, "", true},
		{43, ownership{owner: "s-system", kept: true}, "", false},
		{44, ownership{owner: "s-system"}, "", true},
		{44, ownership{owner: "s-system", kept: true}, "", false},
		{44, ownership{owner: "s-db"}, `{type: Ready, status: "True"}`, false},
		{44, ownership{owner: "s-db"}, `{type: Ready, status: "False", reason: InstallFailed}`, false},
		{44, ownership{owner: "s-db"}, `{type: Ready, status: "False", reason: UpgradeFailed}`, true},
		{44, ownership{owner: "s-db"}, `{type: Ready, status: Unknown}, {type: Released, reason: UpgradeFailed}`, true},
		{44, ownership{}, "", false},
	} {
		w := newWorld(t, c.stamp)
		w.databases[key(databaseName)] = c.db
		kubetest.Put(w.releases, trimRelease,
			kubetest.Object(t, "ns", "s-system", "status: {conditions: ["+c.status+"]}"))
		if v := judge(w.snapshot, after); v.databases[0].AtRisk != c.atRisk || (len(v.Findings) == 1) != c.atRisk {
			t.Errorf("%+v: %+v", c, v)
		}
	}
}

func TestNoTenantCanMultiplyTheSeries(t *testing.T) {
	w := newWorld(t, after)
	for cluster := range 30 {
		var groups []string
		for pool := range maxPools {
			groups = append(groups, fmt.Sprintf("p%d: {}", pool))
		}
		w.declare(fmt.Sprint("d", cluster), "{"+strings.Join(groups, ",")+"}")
	}
	w.declare("c", "null")
	for pool := range 3000 {
		w.live("c", fmt.Sprint("p", pool), parent, pool != 2999)
	}
	v := judge(w.snapshot, after)
	if len(v.nodeGroups) != maxAbsentPools+maxPools+1 || v.Findings[0].Labels["node_group"] != "p2999" {
		t.Errorf("%d pools; the first finding is %v", len(v.nodeGroups), v.Findings[0])
	}
}

// Names are drawn so that they collide in every way.
func TestRandomFleetsAreJudgedConsistently(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(options ...string) string { return options[random.IntN(len(options))] }
		w := newWorld(t, before+random.IntN(6))
		for range 8 {
			cluster := pick("a", "a-b", "nodes-a-b")
			pool := pick("b", "b-c", "c")
			switch random.IntN(3) {
			case 0:
				w.declare(cluster, "{"+pool+": {}}")
			case 1:
				w.child(cluster, pool)
			default:
				w.live(cluster, pool, pick("", parentPrefix+cluster, childPrefix+cluster+"-"+pool), random.IntN(2) == 0)
			}
		}
		v := judge(w.snapshot, after)
		troubled := 0
		for _, g := range v.nodeGroups {
			if *g.unadopted() && g.State != statePending {
				troubled++
			}
		}
		if troubled != len(v.Findings) || !reflect.DeepEqual(v, judge(w.snapshot, after)) {
			t.Fatalf("seed %d: %s", seed, w.digest())
		}
	}
}

func TestASeaweedFSThatWaitsIsAtRiskOnlyIfItIsFromBeforeTheSplit(t *testing.T) {
	for _, c := range []struct {
		first, last, released string
		atRisk                bool
	}{{"06", "06", "True", false}, {"06", "07", "False", false}, {"01", "06", "True", false},
		{"01", "02", "True", true}, {"01", "06", "False", true}} {
		w := newWorld(t, after)
		w.databases[key(databaseName)] = ownership{owner: "s-db"}
		kubetest.Put(w.releases, trimRelease,
			kubetest.Object(t, "ns", "s-db", `metadata: {creationTimestamp: "2026-05-01T00:00:00Z"}`))
		kubetest.Put(w.releases, trimRelease, kubetest.Object(t, "ns", "s-system", fmt.Sprintf(`status: {
  conditions: [{type: Ready, status: "False", reason: DependencyNotReady}, {type: Released, status: %q}],
  history: [{status: deployed, firstDeployed: "2026-%s-01T00:00:00Z", lastDeployed: "2026-%s-01T00:00:00Z"}]}`,
			c.released, c.first, c.last)))
		if v := judge(w.snapshot, after); v.databases[0].AtRisk != c.atRisk {
			t.Errorf("%+v", c)
		}
	}
}
