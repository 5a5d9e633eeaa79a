package platform

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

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
	created time.Time
}

func trimComponents(o *kube.Object) (components, bool) {
	if !strings.HasPrefix(o.Metadata.Namespace, "cozy-") {
		return components{}, false
	}
	spec, _ := kube.Decode[struct {
		Template corev1.PodTemplateSpec `json:"template"`
	}](o.Spec)
	c := components{tags: map[string]string{}, rolling: hasOlderPods(o), created: o.Created()}
	for _, container := range spec.Template.Spec.Containers {
		if name, tag := kube.ImageOf(container.Image); tag != "" && slices.Contains(coreImages(), name) {
			c.tags[name] = tag
		}
	}
	return c, len(c.tags) > 0
}

// hasOlderPods reads the status as that of either kind; each leaves the other's fields zero.
func hasOlderPods(o *kube.Object) bool {
	deployment, _ := kube.Decode[appsv1.DeploymentStatus](o.Status)
	daemonSet, _ := kube.Decode[appsv1.DaemonSetStatus](o.Status)
	unobserved := deployment.ObservedGeneration > 0 && deployment.ObservedGeneration < o.Metadata.Generation
	return unobserved || deployment.UpdatedReplicas < deployment.Replicas ||
		daemonSet.UpdatedNumberScheduled < daemonSet.CurrentNumberScheduled
}

func (j *judgement) judgeComponents(s snapshot) {
	want, known := s.deployments[systemKey(operator)].tags[operator]
	if !known {
		return
	}
	for _, workloads := range []map[kube.Key]components{s.deployments, s.daemonSets} {
		for _, key := range slices.SortedFunc(maps.Keys(workloads), kube.Key.Compare) {
			j.judgeImages(key, workloads[key], want)
		}
	}
	// The operator changes first, and so by itself shows only the target.
	if len(j.skewed) > 1 {
		j.Facts.Version = want
	}
}

func (j *judgement) judgeImages(key kube.Key, c components, want string) {
	for _, image := range slices.Sorted(maps.Keys(c.tags)) {
		tag := c.tags[image]
		if tag == want && c.rolling {
			j.Facts.Rolling = append(j.Facts.Rolling, image)
		}
		if tag != want && !j.skewed[image] {
			j.Add(check.New(check.ComponentVersionSkew, check.Labels{"component": image},
				fmt.Sprintf("%s runs %s:%s, while the operator is at %s. That is normal only during an upgrade.",
					key, image, tag, want),
				check.Advice("See whether its release is stuck or suspended:"),
				check.Kubectl(key.Namespace, "get helmreleases")))
		}
		j.skewed[image] = j.skewed[image] || tag != want
	}
}

func systemKey(name string) kube.Key { return kube.Key{Namespace: helm.SystemNamespace, Name: name} }
