package kube

import (
	"cmp"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
)

// Pods is the resource of that name, in all namespaces.
func Pods() Resource { return Resource{Plural: "pods"} }

// Pod is the part of a pod that says where it runs, on which volumes, and how.
type Pod struct {
	Node string
	// Destination is the one node that the affinity of a pod without a node names, as that of a DaemonSet does.
	Destination string
	// Claims are the names of its PersistentVolumeClaims.
	Claims []string
	Status *corev1.PodStatus
}

type podSpec struct {
	NodeName string          `json:"nodeName"`
	Affinity json.RawMessage `json:"affinity"`
	Volumes  []struct {
		Name  string `json:"name"`
		Claim *struct {
			Name string `json:"claimName"`
		} `json:"persistentVolumeClaim"`
		Ephemeral *struct{} `json:"ephemeral"`
	} `json:"volumes"`
}

// PodOf reads a pod. It is not ok if a field has the wrong type.
func PodOf(o *Object) (p Pod, ok bool) {
	spec, specOK := Decode[podSpec](o.Spec)
	status, statusOK := Decode[corev1.PodStatus](o.Status)
	p = Pod{Node: spec.NodeName, Status: &status}
	if p.Node == "" {
		affinity, _ := Decode[*corev1.Affinity](spec.Affinity)
		p.Destination = destinationOf(affinity)
	}
	for _, v := range spec.Volumes {
		if v.Claim != nil {
			p.Claims = append(p.Claims, v.Claim.Name)
		} else if v.Ephemeral != nil {
			p.Claims = append(p.Claims, o.Metadata.Name+"-"+v.Name)
		}
	}
	return p, specOK && statusOK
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
