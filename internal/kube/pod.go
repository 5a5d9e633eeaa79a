package kube

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Pods is all of them. They may come without annotations, and their spec and status only through PodOf.
func Pods() Resource { return Resource{Plural: "pods", slim: true} }

// maxClaims bounds what is kept of one pod's volumes.
const maxClaims = 32

// Pod is the part of a pod that says where it runs, on which volumes, and how.
type Pod struct {
	Node string
	// Destination is the one node that the affinity of a pod without a node names, as that of a DaemonSet does.
	Destination string
	// Claims are the names of its PersistentVolumeClaims.
	Claims []string
	Status *corev1.PodStatus
}

// PodOf reads a pod. It is not ok if a field has the wrong type.
func PodOf(o *Object) (p Pod, ok bool) {
	if o.pod != nil {
		return partOf(o.pod), true
	}
	spec, specOK := Decode[struct {
		NodeName string           `json:"nodeName"`
		Affinity *corev1.Affinity `json:"affinity"`
		Volumes  []corev1.Volume  `json:"volumes"`
	}](o.Spec)
	status, statusOK := Decode[corev1.PodStatus](o.Status)
	return partOf(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: o.Metadata.Name},
		Spec:       corev1.PodSpec{NodeName: spec.NodeName, Affinity: spec.Affinity, Volumes: spec.Volumes},
		Status:     status,
	}), specOK && statusOK
}

func partOf(pod *corev1.Pod) Pod {
	p := Pod{Node: pod.Spec.NodeName, Status: &pod.Status}
	if p.Node == "" {
		p.Destination = destinationOf(pod.Spec.Affinity)
	}
	for _, v := range pod.Spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			p.Claims = append(p.Claims, v.PersistentVolumeClaim.ClaimName)
		} else if v.Ephemeral != nil {
			p.Claims = append(p.Claims, pod.Name+"-"+v.Name)
		}
	}
	p.Claims = p.Claims[:min(len(p.Claims), maxClaims)]
	return p
}

func destinationOf(affinity *corev1.Affinity) string {
	if affinity == nil || affinity.NodeAffinity == nil {
		return ""
	}
	required := cmp.Or(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
	for _, term := range required.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}
