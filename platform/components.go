package platform

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const operator = "cozystack-operator"

// coreImages are those that carry Cozystack's release tag. They go by the last
// element of the image's name, since registries get mirrored.
func coreImages() []string {
	return []string{
		operator, "cozystack-api", "cozystack-controller", "cozystack-ui", "lineage-controller-webhook", "kubeovn-webhook",
		"kubeovn-plunger", "backup-controller", "backupstrategy-controller", "flux-shard-operator", "securitygroup-controller", "kamaji",
	}
}

// trimComponents keeps the tags of a workload's core images, by image.
func trimComponents(o *kube.Object) (tags map[string]string, keep bool) {
	if !strings.HasPrefix(o.Metadata.Namespace, "cozy-") {
		return nil, false
	}
	spec, _ := kube.Decode[struct {
		Template corev1.PodTemplateSpec `json:"template"`
	}](o.Spec)
	tags = map[string]string{}
	for _, container := range spec.Template.Spec.Containers {
		undigested, _, _ := strings.Cut(container.Image, "@")
		if name, tag, tagged := strings.Cut(path.Base(undigested), ":"); tagged && slices.Contains(coreImages(), name) {
			tags[name] = tag
		}
	}
	return tags, len(tags) > 0
}

func (v *Verdict) judgeComponents(s snapshot) {
	want, known := s.deployments[kube.Key{Namespace: helm.SystemNamespace, Name: operator}][operator]
	if !known {
		return
	}
	for _, workloads := range []map[kube.Key]map[string]string{s.deployments, s.daemonSets} {
		for _, key := range slices.SortedFunc(maps.Keys(workloads), kube.Key.Compare) {
			for image, tag := range workloads[key] {
				if tag != want && !v.Skewed[image] {
					v.Findings = append(v.Findings, check.New(check.ComponentVersionSkew, check.Labels{"component": image},
						fmt.Sprintf("%s runs %s:%s, while the operator is at %s. That is normal only during an upgrade.", key, image, tag, want),
						check.Advice("See whether its release is stuck or suspended:"), check.Kubectl(key.Namespace, "get", "helmreleases")))
				}
				v.Skewed[image] = v.Skewed[image] || tag != want
			}
		}
	}
}
