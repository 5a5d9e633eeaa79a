package raft

import (
	"cmp"
	"slices"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podexec"
	"cozystack-exporter/ovn/internal/status"
)

// Inventory is what Kubernetes says about ovn-central.
type Inventory struct {
	Namespace string
	Pods      []Pod
	Workloads []Workload
	Nodes     map[kube.Key]Node
	// Outdated is set while the API server cannot confirm the rest.
	Outdated error
}

// Node is the status of a node's Ready condition, as far as it is known, and its addresses.
type Node struct {
	Ready     string
	Addresses []string
}

// TrimNode keeps what a Node has of it.
func TrimNode(o *kube.Object) (Node, bool) { return Node{kube.Readiness(o), kube.Addresses(o)}, true }

// nodeAt is empty unless exactly one node has the address.
func (inv Inventory) nodeAt(address string) string {
	var names []string
	for key, n := range inv.Nodes {
		if slices.Contains(n.Addresses, address) {
			names = append(names, key.Name)
		}
	}
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// expectedHosts prefers the workload's NODE_IPS, which pods only catch up with.
func (inv Inventory) expectedHosts() []string {
	var hosts []string
	for _, w := range inv.Workloads {
		hosts = append(hosts, w.nodeIPs...)
	}
	if len(hosts) == 0 {
		for _, p := range inv.Pods {
			if !p.finished {
				hosts = append(hosts, p.nodeIPs...)
			}
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// Snapshot joins who should be there with who answered. answers is by pod name.
func (inv Inventory) Snapshot(
	db central.Database, answers map[string]map[central.Database]status.Answer, former map[string]Name,
) Snapshot {
	s := Snapshot{database: db, namespace: inv.Namespace, former: former, nodeIPs: len(inv.expectedHosts())}
	var idle []member
	for _, p := range slices.SortedFunc(slices.Values(inv.Pods), byLikelihood) {
		s.nodeIPs = max(s.nodeIPs, len(p.nodeIPs))
		m := inv.memberOf(p, db, answers[p.Pod.Name][db])
		switch {
		case slices.ContainsFunc(s.members, func(other member) bool { return replaces(other, m, p.leaving) }):
		case p.Stopped == "":
			s.members = append(s.members, m)
		case !p.finished || len(inv.expectedHosts()) > 0:
			idle = append(idle, m)
			if isStray(p, m) {
				s.strays = append(s.strays, m.name)
			}
		}
	}
	if hosts := inv.expectedHosts(); len(hosts) > 0 {
		inv.fillByAddress(&s, hosts, idle)
	} else {
		inv.fillByCount(&s, idle)
	}
	return s
}

// isStray tells a pod on a new node, which Kube-OVN's start script ends, from one that has no address yet.
func isStray(p Pod, m member) bool {
	hasAddress := len(p.hosts) > 1 // the first is its name
	return hasAddress && !p.finished && !p.leaving && len(p.nodeIPs) > 0 && !slices.ContainsFunc(p.nodeIPs, m.hasHost)
}

// replaces reports whether two pods stand for one member. On one node an old
// pod and its successor share the sockets, so both can give the same view.
func replaces(successor, old member, leaving bool) bool {
	if a, b := successor.View, old.View; a != nil && b != nil {
		return a.UUID == b.UUID && a.Address == b.Address
	}
	return leaving && old.View == nil && slices.ContainsFunc(old.hosts, successor.hasHost)
}

// byLikelihood puts first the pods most likely to become the member at their address.
func byLikelihood(a, b Pod) int {
	return cmp.Or(trueFirst(!a.finished, !b.finished), trueFirst(!a.leaving, !b.leaving), a.Pod.Compare(b.Pod))
}

func (inv Inventory) memberOf(p Pod, db central.Database, a status.Answer) member {
	m := member{name: p.Pod.Name, pod: p.Container, version: p.version, hosts: slices.Clone(p.hosts), Answer: a}
	if ready := inv.Nodes[kube.Key{Name: p.Node}].Ready; ready != "" {
		m.nodeLost = ready != "True"
	}
	if p.Stopped != "" {
		m.Answer = inv.unlessOutdated(status.Answer{State: status.StateDown, Why: p.Stopped})
	}
	if m.View != nil {
		m.hosts = append(m.hosts, status.HostOf(m.View.Address))
	}
	if inv.Outdated == nil {
		m.labelledLeader = new(p.labelledLeader[db])
	}
	return m
}

// unlessOutdated withdraws what rests only on an outdated list of pods.
func (inv Inventory) unlessOutdated(a status.Answer) status.Answer {
	if inv.Outdated != nil {
		return status.Answer{State: status.StateUnreachable, Why: inv.Outdated.Error()}
	}
	return a
}

// fillByAddress adds a member for each expected address that no running pod
// has. Idle pods at no such address, such as evicted ones, are no members.
func (inv Inventory) fillByAddress(s *Snapshot, hosts []string, idle []member) {
	s.complete = inv.Outdated == nil
	for _, host := range hosts {
		hasHost := func(m member) bool { return m.hasHost(host) }
		if slices.ContainsFunc(s.members, hasHost) {
			continue
		}
		m := member{name: host, hosts: []string{host}, Answer: inv.unlessOutdated(noPod())}
		if i := slices.IndexFunc(idle, hasHost); i >= 0 {
			m = idle[i]
		}
		m.nodeAtAddress = inv.nodeAt(host)
		s.members = append(s.members, m)
	}
}

// fillByCount makes up the number of replicas. It expects at least one member:
// a workload scaled to zero is a database that is down.
func (inv Inventory) fillByCount(s *Snapshot, idle []member) {
	replicas := 0
	for _, w := range inv.Workloads {
		replicas += w.replicas
	}
	if len(inv.Workloads) == 0 {
		replicas = len(s.members) + len(idle)
	}
	replicas = min(max(replicas, 1), status.MaxServers)
	s.members = append(s.members, idle[:min(len(idle), max(replicas-len(s.members), 0))]...)
	if inv.Outdated == nil {
		s.missingPods = max(replicas-len(s.members), 0)
		s.complete = len(inv.Workloads) > 0 && s.missingPods == 0 &&
			!slices.ContainsFunc(s.members, func(m member) bool { return m.View == nil })
	}
}

// Containers lists the database container of each pod.
func (inv Inventory) Containers() []podexec.Container {
	containers := make([]podexec.Container, len(inv.Pods))
	for i, p := range inv.Pods {
		containers[i] = podexec.Container(p.Container)
	}
	return containers
}
