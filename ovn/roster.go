package ovn

import (
	"cmp"
	"slices"
)

// inventory is what Kubernetes says about ovn-central.
type inventory struct {
	namespace string
	pods      []pod
	workloads []workload
	// outdated is set while the API server cannot confirm the rest.
	outdated error
}

// expectedHosts prefers the workload's NODE_IPS, which pods only catch up with.
func (inv inventory) expectedHosts() []string {
	var hosts []string
	for _, w := range inv.workloads {
		hosts = append(hosts, w.nodeIPs...)
	}
	if len(hosts) == 0 {
		for _, p := range inv.pods {
			if !p.finished {
				hosts = append(hosts, p.nodeIPs...)
			}
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// snapshot joins who should be there with who answered. answers is by pod name.
func (inv inventory) snapshot(db database, answers map[string]map[database]answer) snapshot {
	s := snapshot{database: db, namespace: inv.namespace}
	var idle []member
	for _, p := range slices.SortedFunc(slices.Values(inv.pods), byPromise) {
		m := inv.memberOf(p, db, answers[p.key.Name][db])
		switch {
		case slices.ContainsFunc(s.members, func(other member) bool { return replaces(other, m, p.leaving) }):
		case p.stopped == "":
			s.members = append(s.members, m)
		case !p.finished || len(inv.expectedHosts()) > 0:
			idle = append(idle, m)
		}
	}
	if hosts := inv.expectedHosts(); len(hosts) > 0 {
		inv.fillByAddress(&s, hosts, idle)
	} else {
		inv.fillByCount(&s, idle)
	}
	return s
}

// replaces reports whether two pods stand for one member. On one node an old
// pod and its successor share the sockets, so both can give the same view.
func replaces(successor, old member, leaving bool) bool {
	if a, b := successor.view, old.view; a != nil && b != nil {
		return a.uuid == b.uuid && a.Address == b.Address
	}
	return leaving && old.view == nil && slices.ContainsFunc(old.hosts, successor.hasHost)
}

// byPromise puts first the pods most likely to become the member at their address.
func byPromise(a, b pod) int {
	return cmp.Or(trueFirst(!a.finished, !b.finished), trueFirst(!a.leaving, !b.leaving), a.key.Compare(b.key))
}

func (inv inventory) memberOf(p pod, db database, a answer) member {
	m := member{name: p.key.Name, node: p.node, container: p.container, hosts: slices.Clone(p.hosts), answer: a}
	if p.stopped != "" {
		m.answer = inv.vouch(answer{state: stateDown, why: p.stopped})
	}
	if m.view != nil {
		m.hosts = append(m.hosts, hostOf(m.view.Address))
	}
	if inv.outdated == nil {
		m.labelledLeader = new(p.labelledLeader[db])
	}
	return m
}

// vouch withdraws what rests only on an outdated list of pods.
func (inv inventory) vouch(a answer) answer {
	if inv.outdated != nil {
		return answer{state: stateUnreachable, why: inv.outdated.Error()}
	}
	return a
}

// fillByAddress adds a member for each expected address that no running pod
// has. Idle pods at no such address, such as evicted ones, are no members.
func (inv inventory) fillByAddress(s *snapshot, hosts []string, idle []member) {
	s.complete = inv.outdated == nil
	for _, host := range hosts {
		hasHost := func(m member) bool { return m.hasHost(host) }
		if slices.ContainsFunc(s.members, hasHost) {
			continue
		}
		m := member{name: host, hosts: []string{host}, answer: inv.vouch(noPod())}
		if i := slices.IndexFunc(idle, hasHost); i >= 0 {
			m = idle[i]
		}
		s.members = append(s.members, m)
	}
}

// fillByCount makes up the number of replicas. It expects at least one member:
// a workload scaled to zero is a database that is down.
func (inv inventory) fillByCount(s *snapshot, idle []member) {
	replicas := 0
	for _, w := range inv.workloads {
		replicas += w.replicas
	}
	if len(inv.workloads) == 0 {
		replicas = len(s.members) + len(idle)
	}
	replicas = min(max(replicas, 1), maxServers)
	s.members = append(s.members, idle[:min(len(idle), max(replicas-len(s.members), 0))]...)
	if inv.outdated == nil {
		s.missingPods = max(replicas-len(s.members), 0)
		s.complete = len(inv.workloads) > 0 && s.missingPods == 0 &&
			!slices.ContainsFunc(s.members, func(m member) bool { return m.view == nil })
	}
}
