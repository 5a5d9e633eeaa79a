package migration

import (
	"strings"
	"testing"

	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kube/kubetest"
)

func TestHazardsOfTheUpgrade(t *testing.T) {
	legacyEtcd := func(lacksStrategy bool) func(world) {
		return func(w world) {
			w.legacyEtcds = map[kube.Key]bool{key("etcd"): true}
			w.lacksEtcdStrategy = lacksStrategy
		}
	}
	claims := func(names ...string) func(world) {
		return func(w world) {
			w.volumeClaims = map[kube.Key]bool{}
			for _, name := range names {
				kubetest.Put(w.volumeClaims, trimVolumeClaim, kubetest.Object(t, "ns", name, ""))
			}
		}
	}
	template := func(annotations string) func(world) {
		return func(w world) {
			w.unpinnedTemplates = map[kube.Key]ownership{}
			kubetest.Put(w.unpinnedTemplates, trimBootstrapTemplate,
				kubetest.Object(t, "ns", parent+"-md0", "metadata: {annotations: {"+annotations+"}}"))
		}
	}
	version := func(v string) func(world) {
		return func(w world) { w.release(parent, "Kubernetes", "{version: "+v+"}") }
	}
	const owned = "meta.helm.sh/release-name: " + parent
	for name, c := range map[string]struct {
		stamp  int
		change func(world)
		want   string
	}{
		"an etcd without a target": {46, legacyEtcd(true), "etcd_backup_target"},
		"an etcd with a target":    {46, legacyEtcd(false), ""},
		"an etcd that is adopted":  {51, legacyEtcd(true), ""},
		"no snapshot is wanted": {46, func(w world) {
			legacyEtcd(true)(w)
			kubetest.Put(w.releases, trimRelease, kubetest.Object(t, "cozy-system", "cozystack-platform",
				"spec: {values: {migrations: {etcdAdoptSkipBackup: true}}}"))
		}, ""},
		"class L":                 {45, claims("data1-seaweedfs-volume-0", "data1-other-volume-0"), ""},
		"class S":                 {45, claims("data1-seaweedfs-system-volume-0"), "seaweedfs_renamed"},
		"class S of another name": {45, claims("data1-s3-system-seaweedfs-volume-east-0"), "seaweedfs_renamed"},
		"class MIXED": {45, claims("data1-seaweedfs-volume-0", "data1-seaweedfs-system-volume-0"),
			"seaweedfs_duplicated"},
		"a cluster on v1.30":            {46, version("v1.30"), "tenant_kubernetes_too_old"},
		"a cluster on v1.31":            {46, version("v1.31"), ""},
		"a template that was missed":    {46, template(owned), "unpinned_bootstrap_template"},
		"a template still to be kept":   {45, template(owned), ""},
		"a template that is kept":       {46, template(owned + ", helm.sh/resource-policy: keep"), ""},
		"a template that is not Helm's": {46, template(""), ""},
	} {
		w := newWorld(t, c.stamp)
		c.change(w)
		found := judge(w.snapshot, after).Findings
		checktest.RequireSoundRemedies(t, found)
		var hazards []string
		for _, f := range found {
			hazards = append(hazards, f.Labels["hazard"])
		}
		if got := strings.Join(hazards, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
