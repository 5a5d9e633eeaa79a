package ovn

import (
	"cmp"
	"maps"
	"slices"
)

// cluster is the members that share a cluster ID. More than one is a split brain.
type cluster struct {
	id      string
	members []*member
	// leader is nil if no member that answered leads.
	leader *member
	// authority is the view whose Servers list counts: the leader's, else the most advanced.
	authority *View
	// seats are the servers of that list.
	seats []seat
}

// seat is a voter of a cluster, and who is behind it.
type seat struct {
	row Row
	// holder is the member that answers as this server or, if nobody does,
	// the silent member at its address. It is nil for a stale server.
	holder *member
	// stale says why the server belongs to no member.
	stale string
}

func groupClusters(members []*member) []*cluster {
	byID := map[string]*cluster{}
	for _, m := range members {
		if m.view == nil || m.view.ClusterID == "" {
			continue
		}
		if byID[m.view.ClusterID] == nil {
			byID[m.view.ClusterID] = &cluster{id: m.view.ClusterID}
		}
		byID[m.view.ClusterID].members = append(byID[m.view.ClusterID].members, m)
	}
	clusters := slices.SortedFunc(maps.Values(byID), func(a, b *cluster) int {
		return cmp.Or(cmp.Compare(len(b.members), len(a.members)), cmp.Compare(a.id, b.id))
	})
	for _, c := range clusters {
		c.leader = c.findLeader()
		c.authority = c.findAuthority()
	}
	return clusters
}

// findLeader returns the leader of the latest term in which anybody knows one.
// An earlier one has been replaced, and only has not heard yet.
func (c *cluster) findLeader() *member {
	term := c.latestLedTerm()
	for _, m := range c.members {
		if m.view.Leads() && m.view.Term == term {
			return m
		}
	}
	return nil
}

func (c *cluster) latestLedTerm() (term uint64) {
	for _, m := range c.members {
		if m.view.participates() {
			term = max(term, m.view.Term)
		}
	}
	return term
}

func (c *cluster) findAuthority() *View {
	if c.leader != nil {
		return c.leader.view
	}
	return slices.MaxFunc(c.members, func(a, b *member) int {
		return cmp.Or(compareProgress(a.view, b.view), cmp.Compare(len(a.view.Servers), len(b.view.Servers)))
	}).view
}

// participates reports whether the member follows or leads.
func (v *View) participates() bool {
	return v.Leader != "" && (v.Status == statusMember || v.Status == statusLeaving || v.Status == "other")
}

func (c *cluster) majority() int { return len(c.seats)/2 + 1 }

func (c *cluster) seatOf(m *member) (seat, bool) {
	i := slices.IndexFunc(c.seats, func(s seat) bool { return s.holder == m })
	if i < 0 {
		return seat{}, false
	}
	return c.seats[i], true
}

// hasRivalLeaders reports two leaders in one term, which Raft must never allow.
func (c *cluster) hasRivalLeaders() bool {
	terms := map[uint64]bool{}
	for _, m := range c.members {
		if m.view.Leads() {
			if terms[m.view.Term] {
				return true
			}
			terms[m.view.Term] = true
		}
	}
	return false
}
