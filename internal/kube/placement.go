package kube

import (
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// Placement is what a DaemonSet's template says about the nodes that it wants a pod on.
type Placement struct {
	nodeSelector map[string]string
	affinity     *corev1.Affinity
	tolerations  []corev1.Toleration
}

// PlacementOf adds the tolerations that the DaemonSet controller gives to every pod.
func PlacementOf(spec corev1.PodSpec) Placement {
	tolerated := []string{
		corev1.TaintNodeNotReady,
		corev1.TaintNodeUnreachable,
		corev1.TaintNodeDiskPressure,
		corev1.TaintNodeMemoryPressure,
		corev1.TaintNodePIDPressure,
		corev1.TaintNodeUnschedulable,
	}
	if spec.HostNetwork {
		tolerated = append(tolerated, corev1.TaintNodeNetworkUnavailable)
	}
	p := Placement{spec.NodeSelector, spec.Affinity, slices.Clone(spec.Tolerations)}
	for _, key := range tolerated {
		p.tolerations = append(p.tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists})
	}
	return p
}

// Admits reports whether the DaemonSet would make a pod for a node.
func (p Placement) Admits(name string, labels map[string]string, taints []corev1.Taint) bool {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	// An affinity that cannot be parsed matches no node, for the controller too.
	matches, _ := nodeaffinity.NewRequiredNodeAffinity(p.nodeSelector, p.affinity).Match(node)
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	_, repelled := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), taints, p.tolerations, repels, true)
	return matches && !repelled
}
