package tenants

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kube/kubetest"
)

const (
	fromSecret = `valuesFrom: [{kind: Secret, name: cozystack-values}]`
	fromHash   = `valuesFrom: [{kind: ConfigMap, name: ` + tenantHashMap + `, valuesKey: ` + hashKey +
		`, targetPath: ` + hashKey + `, optional: true}]`

	rootValues = "_cluster: {solver: http01, unset: null}\n" +
		"_namespace: {host: example.org, etcd: tenant-root, schedulingClass: fast}"
	childValues = "_namespace: {host: a.example.org, etcd: tenant-root, ingress: '', later: 1}\n" +
		"_cluster: {solver: http01}"
)

type world struct {
	*snapshot
	t *testing.T
}

func newWorld(t *testing.T) world {
	return world{&snapshot{
		tenants:  map[kube.Key]tenant{},
		secrets:  map[kube.Key]valuesObject{},
		hashMaps: map[kube.Key]valuesObject{},
		platform: map[string]map[string]string{},
		activity: map[kube.Key]helm.Activity{},
		holds:    func(string, string) bool { return true },
		now:      kube.Time("2026-01-02T12:00:00Z"),
	}, t}
}

func (w world) secret(namespace, text string) {
	kubetest.Put(w.secrets, trimSecret, kubetest.Object(w.t, namespace, valuesSecret,
		fmt.Sprintf(`metadata: {annotations: {meta.helm.sh/release-name: cozystack-basics}}, data: {values.yaml: %q}`,
			base64.StdEncoding.EncodeToString([]byte(text)))))
}

func (w world) hashMap(namespace, name, hash string) {
	kubetest.Put(w.hashMaps, trimHashMap,
		kubetest.Object(w.t, namespace, name, fmt.Sprintf(`data: {%s: %q}`, hashKey, hash)))
}

func (w world) tenant(namespace, name, spec, status string) tenant {
	object := kubetest.Object(w.t, namespace, name,
		`metadata: {labels: {apps.cozystack.io/application.kind: Tenant}}, spec: {`+spec+`}, status: {`+status+`}`)
	kubetest.Put(w.tenants, trimTenant, object)
	return w.tenants[object.Key()]
}

// deploy adds a tenant whose newest revision has the values composed now.
func (w world) deploy(namespace, name, spec string) {
	t := w.tenant(namespace, name, spec, "")
	t.lastAttempted = fluxDigest(w.compose(t).values)
	t.latest = &helm.Revision{Status: "deployed", ConfigDigest: t.lastAttempted, ChartVersion: hashingChart + "+1"}
	w.tenants[t.key] = t
}

func (w world) states() string {
	var states []string
	j := judge(w.snapshot)
	checktest.RequireSoundRemedies(w.t, j.Findings)
	for _, s := range j.results {
		state := s.check + "=" + s.state
		if s.reason != "" {
			state += ":" + s.reason
		}
		states = append(states, state)
	}
	return strings.Join(states, " ")
}

func TestStates(t *testing.T) {
	a := func(spec string) func(world) { return func(w world) { w.deploy(rootNamespace, "tenant-a", spec) } }
	history := func(format string) func(world) {
		return func(w world) {
			digest := w.tenants[kube.Key{Namespace: rootNamespace, Name: "tenant-a"}].lastAttempted
			w.tenant(rootNamespace, "tenant-a", fromSecret, strings.ReplaceAll(format, "NOW", `"`+digest+`"`))
		}
	}
	hands := func(old, replacement string) func(world) {
		return func(w world) { w.secret("tenant-a", strings.Replace(childValues, old, replacement, 1)) }
	}
	const consumed = "values=in_sync output="
	for name, c := range map[string]struct {
		change func(world)
		want   string
	}{
		"healthy": {func(world) {}, consumed + "in_sync"},
		"the parent changed": {func(w world) { w.secret(rootNamespace, rootValues+"\nnew: 1") },
			"values=drifted:not_attempted"},
		"failed": {
			history(`lastAttemptedConfigDigest: NOW, history: [{version: 2, status: failed, configDigest: NOW}]`),
			"values=drifted:not_applied"},
		"history out of order": {
			history(`history: [{version: 9, status: superseded, configDigest: old}, {version: 10, status: ` +
				`deployed, configDigest: NOW}]`), consumed + "in_sync",
		},
		"never deployed":           {history(""), "values=not_deployed"},
		"suspended, though broken": {a(`suspend: true, values: 5`), "values=suspended"},
		"preserveValues": {a(fromSecret + `, upgrade: {preserveValues: true}`),
			"values=unknown:preserve_values"},
		"values of the wrong type":  {a(`values: [1]`), "values=unknown:parse_error"},
		"valuesFrom of wrong type":  {a(`valuesFrom: text`), "values=unknown:parse_error"},
		"broken YAML in the parent": {func(w world) { w.secret(rootNamespace, "a: [") }, "values=unknown:parse_error"},
		"an alias of itself": {func(w world) { w.secret(rootNamespace, "a: &a [*a]") },
			"values=unknown:too_large"},
		"no source": {func(w world) { clear(w.secrets) }, "values=source_missing"},
		"no such key": {a(`valuesFrom: [{kind: Secret, name: cozystack-values, valuesKey: other}]`),
			"values=source_missing"},
		"unreadable beats missing": {
			a(`valuesFrom: [{kind: Secret, name: cozystack-values, valuesKey: other}, {kind: Secret, name: ` +
				`mine, optional: true}]`), "values=unknown:unreadable_source",
		},
		"neither Secret nor hash": {a(`values: {host: x}`), "values=in_sync"},
		"an edited cluster key":   {hands("http01", "dns01"), consumed + "drifted"},
		"an edited module":        {hands("etcd: tenant-root", "etcd: {}"), consumed + "drifted"},
		"its own module":          {a(fromSecret + `, values: {etcd: true}`), consumed + "drifted"},
		"its own host": {a(fromSecret + `, values: {host: a.example.org, etcd: false}`),
			consumed + "in_sync"},
		"a key of newer charts": {hands("later: 1", "schedulingClass: slow"), consumed + "drifted"},
		"the parent's class wins": {func(w world) {
			a(fromSecret + `, values: {schedulingClass: slow}`)(w)
			hands("later: 1", "schedulingClass: fast")(w)
		}, consumed + "in_sync"},
		"a deleted Secret": {func(w world) {
			delete(w.secrets, kube.Key{Namespace: "tenant-a", Name: valuesSecret})
		}, consumed + "drifted:missing"},
		"broken YAML in its Secret": {hands("{", "["), consumed + "unknown:parse_error"},
		"no hash anywhere":          {a(fromHash), consumed + "unknown:nothing_to_compare"},
		"no hash here": {func(w world) {
			w.hashMap(rootNamespace, tenantHashMap, "x")
			a(fromHash)(w)
		}, consumed + "drifted:missing"},
		"a targetPath clash": {
			func(w world) {
				w.hashMap(rootNamespace, tenantHashMap, "x")
				a(fromHash + `, values: {` + hashKey + `: y}`)(w)
			}, "values=unknown:target_path_clash",
		},
		"another chart version": {
			func(w world) {
				a(fromHash)(w)
				w.tenants[kube.Key{Namespace: rootNamespace, Name: "tenant-a"}].latest.ChartVersion = "1.9.2"
			}, consumed + "unknown:chart_version",
		},
		"two releases for one namespace": {
			func(w world) { w.deploy("tenant-a", "tenant-b", ""); w.tenant(rootNamespace, "tenant-a-b", "", "") },
			"values=in_sync " + consumed + "in_sync values=unknown:name_collision",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.secret(rootNamespace, rootValues)
			w.secret("tenant-a", childValues)
			w.deploy(rootNamespace, "tenant-a", fromSecret)
			c.change(w)
			if w.states() != c.want {
				t.Errorf("got %s, want %s", w.states(), c.want)
			}
		})
	}
}

func TestRootIsComparedWithThePlatformOnlyWhereItIsACopy(t *testing.T) {
	w := newWorld(t)
	w.secret(helm.SystemNamespace, "_cluster: {solver: dns01, users: {bob: {password: hunter2}}}")
	w.secret(rootNamespace, rootValues)
	w.deploy(rootNamespace, rootNamespace, fromSecret)
	found := judge(w.snapshot).Findings
	if len(found) != 1 || !strings.HasSuffix(found[0].Detail, "differ: _cluster.solver, _cluster.users.bob.") ||
		!strings.Contains(found[0].Remedy, "cozystack-basics") {
		t.Errorf("%+v", found)
	}
	key := kube.Key{Namespace: rootNamespace, Name: valuesSecret}
	w.secrets[key] = (valuesObject{entries: w.secrets[key].entries, owner: "cozystack"})
	if w.states() != "values=in_sync" {
		t.Error(w.states())
	}
}

func TestWhatCountsAsATenant(t *testing.T) {
	for _, row := range []struct {
		fields string
		want   bool
	}{
		{`spec: {chart: {spec: {chart: tenant}}}`, true},
		{`spec: {chart: {spec: {chart: other}}}`, false},
		{`spec: {chart: {spec: {chart: tenant}}}, metadata: {labels: {apps.cozystack.io/application.kind: Postgres}}`,
			false},
	} {
		if _, got := trimTenant(kubetest.Object(t, rootNamespace, "tenant-a", row.fields)); got != row.want {
			t.Errorf("%s: %t", row.fields, got)
		}
	}
}

func TestWhatCannotBeJudgedIsAFindingOnlyIfItIsAFaultOrAllThereIs(t *testing.T) {
	const foreign = `valuesFrom: [{kind: Secret, name: mine}]`
	for want, change := range map[string]func(world){
		"[] 1": func(w world) { w.deploy(rootNamespace, "tenant-a", foreign) },
		"[nothing_judged] 2": func(w world) {
			w.deploy(rootNamespace, "tenant-a", foreign)
			w.deploy(rootNamespace, "tenant-b", foreign)
		},
		"[parse_error] 0": func(w world) {
			w.deploy(rootNamespace, "tenant-c", fromSecret)
			w.secret(rootNamespace, "a: [")
		},
	} {
		w := newWorld(t)
		w.secret(rootNamespace, rootValues)
		w.deploy(rootNamespace, "tenant-a", fromSecret)
		w.deploy(rootNamespace, "tenant-b", "")
		change(w)
		v := judge(w.snapshot)
		reasons := []string{}
		for _, f := range v.Findings {
			reasons = append(reasons, f.Labels["reason"])
		}
		if got := fmt.Sprint(reasons, objectsLeftOut(v)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func (w world) changeAtRandom(random *rand.Rand) {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	namespace := pick(rootNamespace, "tenant-a", "tenant-a-b")
	name := pick(rootNamespace, "tenant-a", "tenant-b", "tenant-a-b")
	switch random.IntN(9) {
	case 0, 1:
		w.deploy(namespace, name, pick(fromSecret, fromHash, fromSecret+", values: {etcd: true}"))
	case 2:
		delete(w.tenants, kube.Key{Namespace: namespace, Name: name})
	case 3, 4:
		w.secret(pick(namespace, helm.SystemNamespace),
			pick(rootValues, childValues, "a: [", "_cluster: {solver: dns01}"))
	case 5:
		delete(w.secrets, kube.Key{Namespace: namespace, Name: valuesSecret})
	case 6:
		w.hashMap(namespace, pick(tenantHashMap, systemHashMap),
			pick("x", chartHash(values{"values": values{}, "config": nil, "branding": nil, "scheduling": nil})))
	case 7:
		delete(w.hashMaps, kube.Key{Namespace: namespace, Name: tenantHashMap})
	default:
		w.platform = map[string]map[string]string{pick("cozystack", "other"): {"host": "x"}}
	}
}

func TestJudgingByChangesEqualsJudgingFromScratch(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t)
		kept := &cache{}
		for step := range 60 {
			w.changeAtRandom(random)
			if !reflect.DeepEqual(kept.judge(w.snapshot), judge(w.snapshot)) {
				t.Fatalf("seed %d, step %d:\n%+v\n%+v", seed, step, kept.judge(w.snapshot), judge(w.snapshot))
			}
		}
	}
}

func TestOneChangedTenantIsTheOnlyOneJudgedAgain(t *testing.T) {
	w := newWorld(t)
	kept := &cache{}
	w.secret(rootNamespace, rootValues)
	w.deploy(rootNamespace, "tenant-a", fromSecret)
	w.deploy(rootNamespace, "tenant-b", fromSecret)
	kept.judge(w.snapshot)
	before := slices.Clone(kept.entries)
	w.secret("tenant-a", childValues)
	w.deploy(rootNamespace, "tenant-c", fromSecret)
	kept.judge(w.snapshot)
	if kept.entries[0].judged == before[0].judged || kept.entries[1].judged != before[1].judged {
		t.Errorf("%+v\n%+v", before, kept.entries)
	}
}

func objectsLeftOut(j *judgement) (count int) {
	for _, gap := range j.Gaps {
		count += gap.Objects
	}
	return count
}

func TestASecretOfManyKeysIsRefusedUnread(t *testing.T) {
	var keys []string
	for i := range maxKeys + 1 {
		keys = append(keys, fmt.Sprintf("k%d: YTogYg==", i))
	}
	secret, _ := trimSecret(kubetest.Object(t, "tenant-a", valuesSecret, "data: {"+strings.Join(keys, ", ")+"}"))
	if secret.problem != reasonTooLarge {
		t.Errorf("%+v", secret)
	}
}
