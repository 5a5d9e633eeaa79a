package ovn

import (
	"cmp"
	"fmt"
	"slices"
)

// assignSeats finds the member behind each listed server, or proves that there is none.
func (j *judgement) assignSeats(c *cluster) {
	rows := slices.Clone(c.authority.Servers)
	// Of two rows that look the same, the one in use must take the member.
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(
			cmp.Compare(a.Address, b.Address), cmp.Compare(a.ID, b.ID),
			trueFirst(c.authority.vouchesFor(a), c.authority.vouchesFor(b)),
		)
	})
	for _, row := range rows {
		c.seats = append(c.seats, j.seatFor(c, row))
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

func (j *judgement) seatFor(c *cluster, row Row) seat {
	if m := j.find(func(m *member) bool { return m.is(row) && (m.view.ClusterID == c.id || m.view.ClusterID == "") }); m != nil {
		if _, taken := c.seatOf(m); !taken {
			return seat{row: row, holder: m}
		}
		return seat{row: row, stale: fmt.Sprintf("%s is listed twice, under IDs that begin alike", m.name)}
	}
	if m := j.find(func(m *member) bool { return m.view != nil && endpoint(m.view.Address) == endpoint(row.Address) }); m != nil {
		return seat{row: row, stale: fmt.Sprintf("%s now answers there as server %s", m.name, m.view.ServerID)}
	}
	if successor, ok := c.authority.successorOf(row); ok {
		return seat{row: row, stale: fmt.Sprintf("server %s now speaks from that address", successor.ID)}
	}
	if m := j.find(func(m *member) bool { return m.view == nil && m.hasHost(hostOf(row.Address)) }); m != nil {
		return seat{row: row, holder: m}
	}
	if j.complete && !c.authority.vouchesFor(row) {
		return seat{row: row, stale: "no ovn-central member is expected at that address"}
	}
	return seat{row: row, holder: j.addUnseen(row)}
}

// vouchesFor reports whether the view has evidence that a server is alive.
func (v *View) vouchesFor(row Row) bool {
	if v.Leads() {
		return v.hears(row) && (row.Self || !v.neverAnswered(row))
	}
	return row.Self || v.inbound(row.nickname) > 0
}

// successorOf returns the live server at the address of a silent one. One
// address serves one server, so this proves staleness without asking that member.
func (v *View) successorOf(row Row) (Row, bool) {
	if v.vouchesFor(row) {
		return Row{}, false
	}
	for _, other := range v.Servers {
		if endpoint(other.Address) == endpoint(row.Address) && v.vouchesFor(other) {
			return other, true
		}
	}
	return Row{}, false
}

// addUnseen makes a member for a server that only its peers tell of.
func (j *judgement) addUnseen(row Row) *member {
	host := hostOf(row.Address)
	m := &member{name: host, hosts: []string{host}, answer: answer{state: stateUnknown}}
	if j.find(func(other *member) bool { return other.name == host }) != nil {
		m.name, m.hosts = host+"/"+row.ID, nil
	}
	j.members = append(j.members, m)
	return m
}

// addBeingAdded gives a member to each server that a leader is still adding.
func (j *judgement) addBeingAdded(c *cluster) {
	for _, row := range c.authority.adding {
		if j.find(func(m *member) bool { return m.at(row) }) == nil {
			j.addUnseen(row)
		}
	}
}

func (m *member) at(row Row) bool {
	return m.is(row) || (m.view == nil && m.hasHost(hostOf(row.Address)))
}

// addMissingPods accounts for replicas that have no pod. They are the unseen
// servers if the numbers allow; otherwise there is no address to name them by.
func (j *judgement) addMissingPods() {
	missing := j.missingPods
	unseen := j.filter(func(m *member) bool { return m.state == stateUnknown })
	if len(unseen) <= missing {
		for _, m := range unseen {
			m.answer = noPod()
		}
		missing -= len(unseen)
	}
	for i := range missing {
		j.members = append(j.members, &member{name: fmt.Sprintf("missing-replica-%d", i+1), answer: noPod()})
	}
}

func noPod() answer { return answer{state: stateDown, why: "it has no pod"} }
