package platform

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kube/kubetest"
)

func TestSchemaDefects(t *testing.T) {
	for spec, want := range map[string]string{
		`{properties: {a: {type: string}}}`:                 "",
		`{x-kubernetes-preserve-unknown-fields: true}`:      "",
		`{additionalProperties: {type: string}}`:            "",
		`{allOf: [{$ref: "#/components/schemas/Open"}]}`:    "",
		`{allOf: [{$ref: "#/components/schemas/v1.JSON"}]}`: "is opaque",
		`{type: object}`: "is opaque",
		`{properties: {a: {}}, additionalProperties: true}`:         "crashes",
		`{properties: {a: {items: {additionalProperties: false}}}}`: "crashes",
	} {
		var doc openAPI
		err := yaml.Unmarshal([]byte(`components: {schemas: {Open: {properties: {a: {}}}, v1.JSON: {x-kubernetes-preserve-unknown-fields: true},
  B: {x-kubernetes-group-version-kind: [{group: apps.cozystack.io, kind: Bucket}], properties: {spec: `+spec+`}}}}`), &doc)
		got := strings.Join(doc.defects([]string{"Bucket"}), "")
		if err != nil || !strings.Contains(got, want) || (want == "") != (got == "") || len(doc.defects([]string{"Other"})) != 1 {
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
		{apiFacts{installed: true, unavailable: "HTTP 503"}, "map[available:false] 0"},
		{apiFacts{installed: true, lists: []listFacts{{failure: "HTTP 500"}}}, "map[available:false] 0"},
		{apiFacts{installed: true, lists: []listFacts{good, {denied: errors.New("no")}}}, "map[available:true list_kind:true resource_version:true] 2"},
	} {
		if v := judge(snapshot{api: c.api}); fmt.Sprint(v.Probes, len(v.Notes)) != c.want {
			t.Errorf("%+v: %v %v", c.api, v.Probes, v.Notes)
		}
	}
}

func TestOnlyCoreImagesOfThePlatformCanSkew(t *testing.T) {
	s := snapshot{deployments: map[kube.Key]map[string]string{}}
	for _, w := range [][3]string{
		{"cozy-system", operator, "mirror.example:5000/a/cozystack-operator:v2@sha256:00"}, {"cozy-system", "api", "cozystack-api:v2"},
		{"cozy-kamaji", "k", "a/kamaji:v1@sha256:00"}, {"cozy-system", "p", "flux-plunger:latest"},
		{"cozy-system", "ui", "mirror.example:5000/cozystack-ui@sha256:00"}, {"tenant-a", "mine", "cozystack-controller:v0"},
	} {
		kubetest.Put(s.deployments, trimComponents, kubetest.Object(t, w[0], w[1], fmt.Sprintf(`spec: {template: {spec: {containers: [{image: %q}]}}}`, w[2])))
	}
	if v := judge(s); fmt.Sprint(v.Skewed, len(v.Findings)) != "map[cozystack-api:false cozystack-operator:false kamaji:true] 1" {
		t.Errorf("%+v", v)
	}
}

func TestOnlyAnExplicitNoIsNotOperational(t *testing.T) {
	s := snapshot{operational: map[kube.Key]bool{}}
	for name, status := range map[string]string{"no": "{operational: false}", "yes": "{operational: true}", "new": "{}", "odd": "{operational: [1]}"} {
		kubetest.Put(s.operational, trimMonitor, kubetest.Object(t, "ns", name, "status: "+status))
	}
	if v := judge(s); len(v.Findings) != 1 || v.Findings[0].Labels["workload"] != "no" {
		t.Errorf("%+v", v.Findings)
	}
}
