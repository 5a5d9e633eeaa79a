package ovn

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"cozystack-exporter/internal/kube"
)

const containerName = "ovn-central"

// pod is what the probe and the judge need of an ovn-central pod.
type pod struct {
	key             kube.Key
	node, container string
	// instance changes whenever a held stream would point at a dead container.
	instance string
	hosts    []string
	nodeIPs  []string
	// stopped says why the container does not run.
	stopped           string
	finished, leaving bool
	labelledLeader    map[database]bool
}

// workload is a Deployment or StatefulSet that makes such pods.
type workload struct {
	replicas int
	nodeIPs  []string
}

func trimPod(o *kube.Object) (pod, bool) {
	spec, _ := kube.Decode[corev1.PodSpec](o.Spec)
	status, _ := kube.Decode[corev1.PodStatus](o.Status)
	container := databaseContainer(spec)
	p := pod{
		key: o.Key(), node: spec.NodeName, container: container.Name, instance: o.Metadata.UID,
		hosts: podHosts(o.Metadata.Name, spec, status), nodeIPs: nodeIPs(container),
		finished: status.Phase == corev1.PodFailed || status.Phase == corev1.PodSucceeded,
		leaving:  o.Deleting(), labelledLeader: map[database]bool{},
	}
	for _, db := range databases() {
		p.labelledLeader[db] = o.Metadata.Labels[db.leaderLabel()] == "true"
	}
	if status.Phase != corev1.PodRunning && status.Phase != corev1.PodUnknown {
		p.stopped = "its pod is " + string(status.Phase)
	}
	for _, c := range status.ContainerStatuses {
		if c.Name != container.Name {
			continue
		}
		p.instance += c.ContainerID
		if waiting := c.State.Waiting; waiting != nil {
			p.stopped = "its container is waiting (" + waiting.Reason + ")"
		} else if ended := c.State.Terminated; ended != nil {
			p.stopped = "its container has ended (" + ended.Reason + ")"
		}
	}
	return p, true
}

func databaseContainer(spec corev1.PodSpec) corev1.Container {
	if len(spec.Containers) == 0 {
		return corev1.Container{Name: containerName}
	}
	named := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool { return c.Name == containerName })
	return spec.Containers[max(named, 0)]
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
		if host = canonicalHost(host); host != "" && !slices.Contains(canonical, host) {
			canonical = append(canonical, host)
		}
	}
	return canonical
}

// trimWorkload goes by the pod template, as the workload itself may have no labels.
func trimWorkload(selector labels.Selector) func(*kube.Object) (workload, bool) {
	return func(o *kube.Object) (workload, bool) {
		spec, _ := kube.Decode[struct {
			Replicas int                    `json:"replicas"`
			Template corev1.PodTemplateSpec `json:"template"`
		}](o.Spec)
		w := workload{replicas: spec.Replicas, nodeIPs: nodeIPs(databaseContainer(spec.Template.Spec))}
		return w, selector.Matches(labels.Set(spec.Template.Labels))
	}
}
