package network

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

const (
	// addressTime is how long a scheduled pod may wait for its address. In health that takes under a second.
	addressTime = 2 * time.Minute
	// maxRequest bounds what is read of an annotation, which its owner can make as large as the pod.
	maxRequest = 2 << 10
)

// pendingPod is scheduled, and has no address from Kube-OVN.
type pendingPod struct {
	node      string
	scheduled time.Time
	// subnet is its own choice, if it has one. attached are the further networks that it gets through Multus.
	subnet   string
	attached []attachment
	// particular is true if it asks for something that we cannot check, such as a fixed address.
	particular bool
}

// attachment is a network by the provider name of its Subnets, and the one of them that the pod has chosen, if any.
type attachment struct{ provider, subnet string }

func trimPendingPod(o *kube.Object) (pendingPod, bool) {
	status, _ := kube.Decode[corev1.PodStatus](o.Status)
	spec, _ := kube.Decode[struct {
		NodeName    string `json:"nodeName"`
		HostNetwork bool   `json:"hostNetwork"`
	}](o.Spec)
	marks := o.Metadata.Annotations
	needsNone := spec.HostNetwork || marks["v1.multus-cni.io/default-network"] != "" || o.Deleting()
	hasOne := status.PodIP != "" || marks[annotationPrefix+"allocated"] == "true"
	if status.Phase != corev1.PodPending || spec.NodeName == "" || needsNone || hasOne {
		return pendingPod{}, false
	}
	p := pendingPod{
		node:      spec.NodeName,
		scheduled: o.Created(),
		subnet:    check.Label(marks[annotationPrefix+"logical_switch"]),
	}
	for _, c := range status.Conditions {
		if c.Type == corev1.PodScheduled && !c.LastTransitionTime.IsZero() {
			p.scheduled = c.LastTransitionTime.UTC()
		}
	}
	providers, readable := providersOf(marks["k8s.v1.cni.cncf.io/networks"], o.Metadata.Namespace)
	for _, provider := range providers {
		p.attached = append(p.attached,
			attachment{provider, check.Label(marks[provider+".kubernetes.io/logical_switch"])})
	}
	p.particular = !readable || asksForFixedAddress(marks)
	return p, true
}

func asksForFixedAddress(annotations map[string]string) bool {
	for name := range annotations {
		_, request, _ := strings.Cut(name, "ovn.kubernetes.io/")
		if request == "ip_address" || request == "ip_pool" || request == "mac_address" {
			return true
		}
	}
	return false
}

// providersOf reads Multus's two spellings: JSON, and a list of [NAMESPACE/]NAME[@INTERFACE].
func providersOf(networks, namespace string) (providers []string, readable bool) {
	type network struct{ Name, Namespace string }
	var listed []network
	switch {
	case len(networks) > maxRequest:
		return nil, false
	case strings.HasPrefix(strings.TrimSpace(networks), "["):
		if json.Unmarshal([]byte(networks), &listed) != nil {
			return nil, false
		}
	default:
		for _, entry := range strings.Fields(strings.ReplaceAll(networks, ",", " ")) {
			entry, _, _ = strings.Cut(entry, "@")
			if own, name, qualified := strings.Cut(entry, "/"); qualified {
				listed = append(listed, network{name, own})
			} else {
				listed = append(listed, network{Name: entry})
			}
		}
	}
	const maxNetworks = 16
	for _, n := range listed[:min(len(listed), maxNetworks)] {
		providers = append(providers, n.Name+"."+cmp.Or(n.Namespace, namespace)+".ovn")
	}
	return providers, len(listed) <= maxNetworks
}

// subnetIndex finds the Subnets that a pod can get an address from.
type subnetIndex struct {
	byName                  map[kube.Key]subnet
	byNamespace, byProvider map[string][]subnet
	defaults                []subnet
}

func indexSubnets(subnets map[kube.Key]subnet) subnetIndex {
	index := subnetIndex{byName: subnets, byNamespace: map[string][]subnet{}, byProvider: map[string][]subnet{}}
	for key, s := range subnets {
		index.byProvider[s.provider] = append(index.byProvider[s.provider], s)
		for _, namespace := range s.namespaces {
			index.byNamespace[namespace] = append(index.byNamespace[namespace], s)
		}
		if s.isDefault || key.Name == "ovn-default" {
			index.defaults = append(index.defaults, s)
		}
	}
	return index
}

// of follows Kube-OVN: the pod's own choice, else its namespace's, else the default; and then each further network.
// exist is false if the pod names one that is not there.
func (index subnetIndex) of(namespace string, p pendingPod) (subnets []subnet, exist bool) {
	exist = true
	choose := func(name string) {
		chosen, found := index.byName[kube.Key{Name: name}]
		subnets = append(subnets, chosen)
		exist = exist && found
	}
	switch bound := index.byNamespace[namespace]; {
	case p.subnet != "":
		choose(p.subnet)
	case len(bound) > 0:
		subnets = append(subnets, bound...)
	default:
		subnets = append(subnets, index.defaults...)
	}
	for _, a := range p.attached {
		if a.subnet != "" {
			choose(a.subnet)
			continue
		}
		subnets = append(subnets, index.byProvider[a.provider]...)
		exist = exist && len(index.byProvider[a.provider]) > 0
	}
	return subnets, exist
}

// judgePendingPods blames the controller only for pods that it must be able to serve.
// Kube-OVN gives a pod no address at all while one of its networks fails.
func (j *judgement) judgePendingPods(s *snapshot, down map[outage]bool) {
	index := indexSubnets(s.subnets)
	var waiting, unclear []kube.Key
	for _, key := range slices.SortedFunc(maps.Keys(s.pending), kube.Key.Compare) {
		p := s.pending[key]
		subnets, exist := index.of(key.Namespace, p)
		switch {
		case p.scheduled.IsZero() || s.now.Sub(p.scheduled) <= addressTime:
		case s.nodes[kube.Key{Name: p.node}].lost || down[outage{cni, p.node}] || down[outage{component: cni}]:
		case slices.ContainsFunc(subnets, subnet.exhausted):
		case p.particular || !exist:
			unclear = append(unclear, key)
		default:
			waiting = append(waiting, key)
		}
	}
	j.LeaveOutObjects(len(unclear), "pods that wait for an address, but ask for a fixed one, "+
		"or for a network that has no Subnet: "+check.ListOf(unclear))
	if len(waiting) > 0 {
		j.unlessNorthd = append(j.unlessNorthd, s.withoutAddress(tenancy.InTurns(waiting, kube.NamespaceOf)))
	}
}

func (s *snapshot) withoutAddress(waiting []kube.Key) check.Finding {
	first := waiting[0]
	stillWaits := check.Field(first.Namespace, "pod/"+first.Name,
		`{.status.phase}{.metadata.annotations.ovn\.kubernetes\.io/allocated}`, "Pending")
	return check.New(check.PodsWithoutAddress, nil,
		fmt.Sprintf("kube-ovn-controller has given no address for over two minutes to %s: %s.",
			check.Count(len(waiting), "scheduled pod"), check.ListOf(waiting)),
		check.Advice("Its events say whether the pod asks for something that cannot be had:"),
		check.Kubectl(first.Namespace, "describe pod %s", first.Name),
		check.Advice("If not, the controller hangs while it keeps its Lease. A restart leaves running pods alone:"),
		check.Guarded("Not restarted: the pod no longer waits, or that could not be checked.", stillWaits,
			check.Kubectl(s.namespace, "rollout restart deployment/%s", controller)))
}
