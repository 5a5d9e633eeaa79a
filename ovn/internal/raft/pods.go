package raft

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/ovn/internal/status"
)

// Pod is what the probe and the judge need of an ovn-central pod.
type Pod struct {
	central.Container
	hosts, nodeIPs    []string
	version           string
	finished, leaving bool
	labelledLeader    map[central.Database]bool
}

// Workload is a Deployment or StatefulSet that makes such pods.
type Workload struct {
	replicas int
	nodeIPs  []string
}

// TrimPod cuts a pod down.
func TrimPod(o *kube.Object) (Pod, bool) {
	spec, _ := kube.Decode[corev1.PodSpec](o.Spec)
	state, _ := kube.Decode[corev1.PodStatus](o.Status)
	p := Pod{
		Container: central.ContainerOf(o, spec, state),
		hosts:     podHosts(o.Metadata.Name, spec, state), nodeIPs: nodeIPs(central.SpecOf(spec)),
		finished: state.Phase == corev1.PodFailed || state.Phase == corev1.PodSucceeded,
		leaving:  o.Deleting(), labelledLeader: map[central.Database]bool{},
	}
	_, p.version = kube.ImageOf(central.SpecOf(spec).Image)
	for _, db := range central.Databases() {
		p.labelledLeader[db] = o.Metadata.Labels[db.LeaderLabel()] == "true"
	}
	return p, true
}

// podHosts includes the pod's name, with which a StatefulSet's DNS names begin.
func podHosts(name string, spec corev1.PodSpec, status corev1.PodStatus) []string {
	hosts := []string{name, status.PodIP}
	for _, ip := range status.PodIPs {
		hosts = append(hosts, ip.IP)
	}
	if spec.HostNetwork {
		hosts = append(hosts, status.HostIP)
	}
	return canonicalHosts(hosts)
}

func nodeIPs(container corev1.Container) []string {
	for _, env := range container.Env {
		if env.Name == "NODE_IPS" {
			return canonicalHosts(strings.Fields(strings.ReplaceAll(env.Value, ",", " ")))
		}
	}
	return nil
}

func canonicalHosts(hosts []string) []string {
	var canonical []string
	for _, host := range hosts {
		host = status.CanonicalHost(host)
		if host != "" && !slices.Contains(canonical, host) {
			canonical = append(canonical, host)
		}
	}
	return canonical
}

// TrimWorkload goes by the pod template, as the workload itself may have no labels.
func TrimWorkload(selector labels.Selector) func(*kube.Object) (Workload, bool) {
	return func(o *kube.Object) (Workload, bool) {
		spec, _ := kube.Decode[struct {
			Replicas int                    `json:"replicas"`
			Template corev1.PodTemplateSpec `json:"template"`
		}](o.Spec)
		w := Workload{replicas: spec.Replicas, nodeIPs: nodeIPs(central.SpecOf(spec.Template.Spec))}
		return w, selector.Matches(labels.Set(spec.Template.Labels))
	}
}
