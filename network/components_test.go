package network

import (
	"maps"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kube/kubetest"
)

func TestComponents(t *testing.T) {
	expect(t, []networkCase{
		{"one controller is left", "", func(w world) { w.crash(controller, "n0", "n1") }},
		{"no controller", "KubeOVNComponentDown kube-ovn-controller", func(w world) {
			w.crash(controller, "n0", "n1", "n2")
			w.waiter(longAgo, "", "nodeName: n0")
		}},
		{"cni crashes", "KubeOVNComponentDown kube-ovn-cni n1", func(w world) { w.crash(cni, "n1") }},
		{"cni on a dead node", "", func(w world) { w.crash(cni, "n1"); w.node("n1", "id-n1", "Unknown") }},
		{"cni is being replaced", "", func(w world) { w.pod(cni, "n1", justNow, "phase: Pending") }},
		{"cni never starts", "KubeOVNComponentDown kube-ovn-cni n1", func(w world) {
			w.pod(cni, "n1", longAgo, "phase: Pending")
		}},
		{"a rollout that has just taken a pod away", "", func(w world) { w.rollWithoutPod(justNow) }},
		{"a rollout that never makes a pod", "KubeOVNComponentDown kube-ovn-cni n1", func(w world) {
			w.rollWithoutPod(longAgo)
		}},
		{"the DaemonSet is deleted", "KubeOVNComponentDown kube-ovn-cni", func(w world) { w.uninstall(cni) }},
		{"the files hold no DaemonSets", "", func(w world) {
			w.uninstall(cni, ovs)
			w.daemonSetsKnown = false
		}},
		{"a bare ovn-central", "", func(w world) { w.uninstall(controller, webhook, cni, ovs) }},
		{"a rollout that crashes", "KubeOVNComponentDown kube-ovn-cni n1", func(w world) {
			w.crash(cni, "n1")
			w.workloads[kube.Key{Name: cni}] = workload{component: cni, rolling: true}
		}},
	})
}

func TestADaemonSetIsMissedOnlyWhereItWouldRun(t *testing.T) {
	const (
		missed  = "KubeOVNComponentDown kube-ovn-cni n1"
		notOnN1 = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " +
			"[{matchFields: [{key: metadata.name, operator: NotIn, values: [n1]}]}]}}}"
		reserved = "{key: gpu, effect: NoSchedule}"
	)
	withoutPod := func(podSpec, taint string) func(world) {
		return func(w world) {
			delete(w.pods, kube.Key{Namespace: "ns", Name: cni + "-n1"})
			kubetest.Put(w.workloads, trimWorkload(labels.Nothing()), kubetest.Object(t, "", cni,
				"spec: {template: {metadata: {labels: {app: kube-ovn-cni}}, spec: {"+podSpec+"}}}"))
			kubetest.Put(w.nodes, trimNode, kubetest.Object(t, "", "n1",
				"metadata: {annotations: {ovn.kubernetes.io/chassis: id-n1}}, spec: {taints: ["+taint+"]}, "+
					`status: {conditions: [{type: Ready, status: "True"}]}`))
		}
	}
	expect(t, []networkCase{
		{"on any node", missed, withoutPod("", "")},
		{"on a cordoned node", missed, withoutPod("", "{key: node.kubernetes.io/unschedulable, effect: NoSchedule}")},
		{"on a node whose taint it tolerates", missed, withoutPod("tolerations: [{operator: Exists}]", reserved)},
		{"on a tainted node", "", withoutPod("", reserved)},
		{"outside its affinity", "", withoutPod(notOnN1, "")},
		{"outside its selector", "", withoutPod("nodeSelector: {a: b}", "")},
	})
}

// rollWithoutPod leaves n1 without kube-ovn-cni, in a rollout whose last pod was made at some time.
func (w world) rollWithoutPod(lastPod string) {
	w.workloads[kube.Key{Name: cni}] = workload{component: cni, rolling: true}
	w.pod(cni, "n0", lastPod, `phase: Running, conditions: [{type: Ready, status: "True"}]`)
	delete(w.pods, kube.Key{Namespace: "ns", Name: cni + "-n1"})
}

func (w world) uninstall(components ...string) {
	for _, component := range components {
		delete(w.workloads, kube.Key{Name: component})
		maps.DeleteFunc(w.pods, func(_ kube.Key, p pod) bool { return p.component == component })
	}
}
