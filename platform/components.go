package platform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const operator = "cozystack-operator"

// coreImages are those that carry Cozystack's release tag.
func coreImages() []string {
	return []string{
		operator, "cozystack-api", "cozystack-controller", "cozystack-ui", "lineage-controller-webhook",
		"kubeovn-webhook",
		"kubeovn-plunger", "backup-controller", "backupstrategy-controller", "flux-shard-operator",
		"securitygroup-controller", "kamaji",
	}
}

// components are the core images of one workload.
type components struct {
	tags map[string]string // by image
	// rolling is true while pods of an older template remain.
	rolling bool
}

func trimComponents(o *kube.Object) (components, bool) {
	if !strings.HasPrefix(o.Metadata.Namespace, "cozy-") {
		return components{}, false
	}
	spec, _ := kube.Decode[struct {
		Template corev1.PodTemplateSpec `json:"template"`
	}](o.Spec)
	status, _ := kube.Decode[appsv1.DeploymentStatus](o.Status)
	c := components{tags: map[string]string{}}
	c.rolling = status.ObservedGeneration > 0 &&
		(status.ObservedGeneration < o.Metadata.Generation || status.UpdatedReplicas < status.Replicas)
	for _, container := range spec.Template.Spec.Containers {
		if name, tag := kube.ImageOf(container.Image); tag != "" && slices.Contains(coreImages(), name) {
			c.tags[name] = tag
		}
	}
	return c, len(c.tags) > 0
}

// runningVersion does not go by the operator alone: that changes first, and is only the target.
func runningVersion(target string, deployments map[kube.Key]components) string {
	running := ""
	for _, name := range []string{"cozystack-api", "cozystack-controller"} {
		c, exists := deployments[kube.Key{Namespace: helm.SystemNamespace, Name: name}]
		if exists && (c.rolling || c.tags[name] != target) {
			return ""
		}
		running = cmp.Or(running, c.tags[name])
	}
	return running
}

func (j *judgement) judgeComponents(s snapshot) {
	want, known := s.deployments[kube.Key{Namespace: helm.SystemNamespace, Name: operator}].tags[operator]
	if !known {
		return
	}
	j.Facts.Version = runningVersion(want, s.deployments)
	for _, workloads := range []map[kube.Key]components{s.deployments, s.daemonSets} {
		for _, key := range slices.SortedFunc(maps.Keys(workloads), kube.Key.Compare) {
			for image, tag := range workloads[key].tags {
				if tag != want && !j.skewed[image] {
					j.Add(check.New(check.ComponentVersionSkew, check.Labels{"component": image},
						fmt.Sprintf(
							"%s runs %s:%s, while the operator is at %s. That is normal only during an upgrade.", key,
							image, tag, want),
						check.Advice("See whether its release is stuck or suspended:"),
						check.Kubectl(key.Namespace, "get helmreleases")))
				}
				j.skewed[image] = j.skewed[image] || tag != want
			}
		}
	}
}
