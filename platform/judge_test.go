package platform

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kube/kubetest"
)

func judged(t *testing.T, s snapshot) *judgement {
	t.Helper()
	j := judge(s)
	checktest.RequireSoundRemedies(t, j.Findings)
	return j
}

func TestSchemaDefects(t *testing.T) {
	for spec, want := range map[string]string{
		`{properties: {a: {type: string}}}`:                 "",
		`{x-kubernetes-preserve-unknown-fields: true}`:      "",
		`{additionalProperties: {type: string}}`:            "",
		`{allOf: [{$ref: "#/components/schemas/Open"}]}`:    "",
		`{allOf: [{$ref: "#/components/schemas/v1.JSON"}]}`: "is opaque",
		`{type: object}`: "is opaque",
		`{properties: {a: {}}, additionalProperties: true}`:                 "hazard",
		`{properties: {a: {items: {additionalProperties: false}}}}`:         "hazard",
		`{allOf: [{type: object}, {properties: {a: {}}}]}`:                  "",
		`{properties: {a: {allOf: [{$ref: "#/components/schemas/Loop"}]}}}`: "hazard",
	} {
		var doc openAPI
		err := yaml.Unmarshal([]byte(`components: {schemas: {Open: {properties: {a: {}}},
  Loop: {properties: {a: {$ref: "#/components/schemas/Loop"}, b: {allOf: [{additionalProperties: true}]}}},
		v1.JSON: {x-kubernetes-preserve-unknown-fields: true},
  B: {x-kubernetes-group-version-kind: [{group: apps.cozystack.io, kind: Bucket}], properties: {spec: `+spec+`}}}}`),
			&doc)
		got := strings.Join(doc.defects([]string{"Bucket"}), "")
		if len(doc.withBooleanAdditional([]string{"Bucket"})) > 0 {
			got += "hazard"
		}
		if err != nil || strings.TrimPrefix(got, "the spec of Bucket ") != want ||
			len(doc.defects([]string{"Other"})) != 1 {
			t.Errorf("%s: %q, %v", spec, got, err)
		}
	}
}

func TestAProbeThatCouldNotRunNeitherPassesNorFails(t *testing.T) {
	good := listFacts{resource: "buckets", kind: "Bucket", listKind: "BucketList"}
	for _, c := range []struct {
		api  apiFacts
		want string
	}{
		{apiFacts{}, "map[] 0"},
		{apiFacts{installed: true, throttled: true}, "map[] 1"},
		{apiFacts{installed: true, lists: []listFacts{good, {skipped: true}}},
			"map[available:true list_kind:true resource_version:true] 2"},
		{apiFacts{installed: true, unavailable: "HTTP 503"}, "map[available:false] 0"},
		{apiFacts{installed: true, lists: []listFacts{{failure: "HTTP 500"}}}, "map[available:false] 0"},
		{apiFacts{installed: true, lists: []listFacts{good, {denied: errors.New("no")}}},
			"map[available:true list_kind:true resource_version:true] 2"},
	} {
		if v := judged(t, snapshot{api: c.api}); fmt.Sprint(v.probes, len(v.Gaps)) != c.want {
			t.Errorf("%+v: %v %v", c.api, v.probes, v.Gaps)
		}
	}
}

func TestOnlyCoreImagesOfThePlatformCanSkew(t *testing.T) {
	s := snapshot{deployments: map[kube.Key]components{}}
	for _, w := range [][3]string{
		{"cozy-system", operator, "mirror.example:5000/a/cozystack-operator:v2@sha256:00"},
		{"cozy-system", "api", "cozystack-api:v2"},
		{"cozy-kamaji", "k", "a/kamaji:v1@sha256:00"}, {"cozy-system", "p", "flux-plunger:latest"},
		{"cozy-system", "ui", "mirror.example:5000/cozystack-ui@sha256:00"},
		{"tenant-a", "mine", "cozystack-controller:v0"},
	} {
		kubetest.Put(s.deployments, trimComponents,
			kubetest.Object(t, w[0], w[1], fmt.Sprintf(`spec: {template: {spec: {containers: [{image: %q}]}}}`, w[2])))
	}
	if v := judged(t, s); fmt.Sprint(v.skewed,
		len(v.Findings)) != "map[cozystack-api:false cozystack-operator:false kamaji:true] 1" {
		t.Errorf("%+v", v)
	}
}

func TestOnlyAnExplicitNoIsNotOperational(t *testing.T) {
	s := snapshot{monitors: map[kube.Key]monitor{}}
	for name, status := range map[string]string{
		"no":  "{operational: false}",
		"yes": "{operational: true}",
		"new": "{}",
		"odd": "{operational: [1]}",
	} {
		kubetest.Put(s.monitors, trimMonitor, kubetest.Object(t, "ns", name, "status: "+status))
	}
	if v := judged(t, s); len(v.Findings) != 1 || v.Findings[0].Labels["workload"] != "no" {
		t.Errorf("%+v", v.Findings)
	}
}

func TestAStopThatIsMeantAndAMonitorThatCannotPassAreNoFindings(t *testing.T) {
	const byInstance = "selector: {app.kubernetes.io/instance: a}"
	for _, c := range []struct {
		spec, values string
		found        int
	}{
		{"kind: virtual-machine", "runStrategy: Halted", 0},
		{"kind: virtual-machine", "runStrategy: RerunOnFailure", 0}, {"kind: virtual-machine", "running: false", 0},
		{"kind: virtual-machine", "runStrategy: Always", 1}, {"kind: virtual-machine", "", 1},
		{"kind: postgres", "runStrategy: Halted", 1},
		{"kind: redis, replicas: 0", "", 0},
		{"kind: http-cache, " + byInstance, "", 0}, {"kind: http-cache, replicas: 2, selector: {app: a}", "", 1},
		{"kind: redis, " + byInstance, "", 1},
	} {
		s := snapshot{monitors: map[kube.Key]monitor{}, applications: map[kube.Key]application{}}
		kubetest.Put(s.monitors, trimMonitor,
			kubetest.Object(t, "ns", "a", "status: {operational: false}, spec: {"+c.spec+"}"))
		kubetest.Put(s.applications, trimApplication, kubetest.Object(t, "ns", "a", "spec: {values: {"+c.values+"}}"))
		if v := judged(t, s); len(v.Findings) != c.found {
			t.Errorf("%+v: %v", c, v.Findings)
		}
	}
}

func TestTheVersionNeedsAComponentBesideTheOperatorAndNamesThoseThatRoll(t *testing.T) {
	workload := func(image, status string) *kube.Object {
		name, _ := kube.ImageOf(image)
		return kubetest.Object(t, "cozy-system", name,
			fmt.Sprintf(`spec: {template: {spec: {containers: [{image: %q}]}}}, status: {%s}`, image, status))
	}
	for want, other := range map[string]*kube.Object{
		" []":                             workload("redis:v2", ""),
		"v2 []":                           workload("kamaji:v2", "replicas: 2, updatedReplicas: 2"),
		"v2 [kamaji]":                     workload("kamaji:v2", "replicas: 2, updatedReplicas: 1"),
		"v2 [lineage-controller-webhook]": workload("lineage-controller-webhook:v2", "currentNumberScheduled: 3"),
	} {
		s := snapshot{deployments: map[kube.Key]components{}}
		kubetest.Put(s.deployments, trimComponents, workload(operator+":v2", ""))
		kubetest.Put(s.deployments, trimComponents, other)
		if facts := judged(t, s).Facts; fmt.Sprint(facts.Version, " ", facts.Rolling) != want {
			t.Errorf("want %q, got %+v", want, facts)
		}
	}
}

func TestWhatADeploymentShouldServeAndDoesNotIsAFinding(t *testing.T) {
	made := kube.Time("2026-01-01T00:00:00Z")
	core := map[kube.Key]components{systemKey("cozystack-api"): {created: made}, systemKey("cozystack-controller"): {}}
	probed := apiFacts{began: made.Add(time.Second)}
	applications := map[kube.Key]application{{Name: "db"}: {kind: "Postgres"}}
	for _, c := range []struct {
		snapshot
		want string
	}{
		{snapshot{deployments: core, api: probed}, "[AppsAPIBroken] 0"},
		{snapshot{deployments: core, api: apiFacts{began: made.Add(-time.Second)}}, "[] 0"},
		{snapshot{deployments: core, monitorsUnserved: true}, "[ObjectNotJudged] 0"},
		{snapshot{deployments: core, api: probed, monitorsUnserved: true, partial: true}, "[] 0"},
		{snapshot{applications: applications, monitorsUnserved: true}, "[] 1"},
	} {
		j := judged(t, c.snapshot)
		var checks []check.Name
		for _, f := range j.Findings {
			checks = append(checks, f.Check)
		}
		if got := fmt.Sprint(checks, len(j.Gaps)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
