package raft

import (
	"cmp"
	"maps"
	"slices"

	"cozystack-exporter/ovn/internal/status"
)

// cluster is the members that share a cluster ID. More than one is a split brain.
type cluster struct {
	id      string
	members []*member
	// leader is nil if no member that answered leads.
	leader *member
	// authority is the view whose Servers list counts: the leader's, else the most advanced.
	authority *status.View
	// voters are the servers of that list.
	voters []voter
}

// voter is a listed server of a cluster, and who is behind it.
type voter struct {
	row status.Row
	// member is the one that answers as this server or, if nobody does,
	// the silent member at its address. It is nil for a stale server.
	member *member
	// stale says why the server belongs to no member.
	stale string
}

func groupClusters(members []*member) []*cluster {
	byID := map[string]*cluster{}
	for _, m := range members {
		if m.View == nil || m.View.ClusterID == "" {
			continue
		}
		if byID[m.View.ClusterID] == nil {
			byID[m.View.ClusterID] = &cluster{id: m.View.ClusterID}
		}
		byID[m.View.ClusterID].members = append(byID[m.View.ClusterID].members, m)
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
		if m.View.Leads() && m.View.Term == term {
			return m
		}
	}
	return nil
}

func (c *cluster) latestLedTerm() (term uint64) {
	for _, m := range c.members {
		if m.View.Participates() {
			term = max(term, m.View.Term)
		}
	}
	return term
}

func (c *cluster) findAuthority() *status.View {
	if c.leader != nil {
		return c.leader.View
	}
	return slices.MaxFunc(c.members, func(a, b *member) int {
		return cmp.Or(compareProgress(a.View, b.View), cmp.Compare(len(a.View.Servers), len(b.View.Servers)))
	}).View
}

func (c *cluster) majority() int { return len(c.voters)/2 + 1 }

func (c *cluster) voterOf(m *member) (voter, bool) {
	i := slices.IndexFunc(c.voters, func(s voter) bool { return s.member == m })
	if i < 0 {
		return voter{}, false
	}
	return c.voters[i], true
}

// hasRivalLeaders reports two leaders in one term, which Raft must never allow.
func (c *cluster) hasRivalLeaders() bool {
	terms := map[uint64]bool{}
	for _, m := range c.members {
		if m.View.Leads() {
			if terms[m.View.Term] {
				return true
			}
			terms[m.View.Term] = true
		}
	}
	return false
}
