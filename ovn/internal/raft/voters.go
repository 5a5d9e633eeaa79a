package raft

import (
	"cmp"
	"fmt"
	"slices"

	"cozystack-exporter/ovn/internal/status"
)

// assignVoters finds the member behind each listed server, or proves that there is none.
func (j *judgement) assignVoters(c *cluster) {
	rows := slices.Clone(c.authority.Servers)
	// Of two rows that look the same, the one in use must take the member.
	slices.SortStableFunc(rows, func(a, b status.Row) int {
		return cmp.Or(
			cmp.Compare(a.Address, b.Address), cmp.Compare(a.ID, b.ID),
			trueFirst(c.authority.SeesAlive(a), c.authority.SeesAlive(b)),
			cmp.Compare(*cmp.Or(b.MatchIndex, new(uint64)), *cmp.Or(a.MatchIndex, new(uint64))),
		)
	})
	for _, row := range rows {
		c.voters = append(c.voters, j.voterFor(c, row))
	}
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

func (j *judgement) voterFor(c *cluster, row status.Row) voter {
	if m := j.find(func(m *member) bool {
		return m.is(row) && (m.View.ClusterID == c.id || m.View.ClusterID == "")
	}); m != nil {
		if _, taken := c.voterOf(m); !taken {
			return voter{row: row, member: m}
		}
		return voter{row: row, stale: fmt.Sprintf("%s is listed twice, under IDs that begin alike", m.name)}
	}
	if m := j.find(func(m *member) bool {
		return m.View != nil && status.Endpoint(m.View.Address) == status.Endpoint(row.Address)
	}); m != nil {
		return voter{row: row, stale: fmt.Sprintf("%s now answers there as server %s", m.name, m.View.ServerID)}
	}
	if successor, ok := c.authority.SuccessorOf(row); ok {
		return voter{row: row, stale: fmt.Sprintf("server %s now speaks from that address", successor.ID)}
	}
	if m := j.find(func(m *member) bool { return m.View == nil && m.hasHost(status.HostOf(row.Address)) }); m != nil {
		return voter{row: row, member: m}
	}
	if j.complete && !c.authority.SeesAlive(row) {
		return voter{row: row, stale: "no ovn-central member is expected at that address"}
	}
	return voter{row: row, member: j.addUnseen(row)}
}

// addUnseen makes a member for a server that only its peers tell of.
func (j *judgement) addUnseen(row status.Row) *member {
	host := status.HostOf(row.Address)
	m := &member{name: host, hosts: []string{host}, Answer: status.Answer{State: status.StateUnknown}}
	if j.find(func(other *member) bool { return other.name == host }) != nil {
		m.name, m.hosts = host+"/"+row.ID, nil
	}
	j.members = append(j.members, m)
	return m
}

// addBeingAdded gives a member to each server that a leader is still adding.
func (j *judgement) addBeingAdded(c *cluster) {
	for _, row := range c.authority.Adding {
		if j.find(func(m *member) bool { return m.at(row) }) == nil {
			j.addUnseen(row)
		}
	}
}

func (m *member) at(row status.Row) bool {
	return m.is(row) || (m.View == nil && m.hasHost(status.HostOf(row.Address)))
}

// addMissingPods accounts for replicas that have no pod. They are the unseen
// servers if the numbers allow; otherwise there is no address to name them by.
func (j *judgement) addMissingPods() {
	missing := j.missingPods
	absent := noPod()
	if j.fromFiles() {
		absent = refused()
	}
	unseen := j.filter(func(m *member) bool { return m.State == status.StateUnknown })
	if len(unseen) <= missing {
		for _, m := range unseen {
			m.Answer = absent
		}
		missing -= len(unseen)
	}
	if j.fromFiles() && len(unseen) <= j.missingPods {
		return // further refusals are repeats, or from before a member came back
	}
	for i := range missing {
		j.members = append(j.members, &member{name: fmt.Sprintf("missing-replica-%d", i+1), Answer: absent})
	}
}

func noPod() status.Answer { return status.Answer{State: status.StateDown, Why: "it has no pod"} }

// markLostNodes calls a member down whose node Kubernetes has lost, if Raft has lost it too.
func (j *judgement) markLostNodes() {
	j.placeUnseen()
	for _, m := range j.members {
		if c := j.clusterOf(m); m.nodeLost && m.unknown() && c != nil && c.hasLost(m) {
			m.Answer = status.Answer{
				State: status.StateDown,
				Why:   "its node " + m.node() + " is NotReady, and the other members do not hear it",
			}
		}
	}
}

func (c *cluster) hasLost(m *member) bool {
	v, _ := c.voterOf(m)
	if c.leader != nil {
		return !c.leader.View.Hears(v.row)
	}
	// With no leader in sight, only the lack of any leader and of any connection tells.
	return !slices.ContainsFunc(c.members, func(other *member) bool {
		return other.View.Participates() || other.View.SeesAlive(v.row)
	})
}

// keepNames lets a member that is down keep its name while its pods come and
// go, so that its alert does not start again. It returns the names now in use.
func (j *judgement) keepNames() map[string]Name {
	names := map[string]Name{}
	for _, m := range j.members {
		down := m.State == status.StateDown
		for _, host := range m.hosts {
			former, known := j.former[host]
			taken := j.find(func(other *member) bool { return other.name == former.Member }) != nil
			if known && down && !taken && (former.Down || m.pod.Name == "") {
				m.name = former.Member
			}
		}
		for _, host := range m.hosts {
			names[host] = Name{Member: m.name, Down: down}
		}
	}
	return names
}
