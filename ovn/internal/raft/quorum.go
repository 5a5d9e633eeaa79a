package raft

import (
	"slices"

	"cozystack-exporter/ovn/internal/status"
)

// tally is the count of a cluster's voters.
type tally struct {
	live, unknown, listed, majority int
	// led is true if there is evidence of a working leader.
	led bool
}

// hasQuorum is nil where the members that could not be asked would decide.
func (t tally) hasQuorum() *bool {
	switch {
	case t.led:
		// A leader without a majority steps down within one election timeout,
		// so one that is still heard speaks for the voters that we cannot see.
		return new(t.live+t.unknown >= t.majority)
	case t.unknown >= t.majority:
		return nil
	default:
		return new(false)
	}
}

func (t tally) tolerance() *int {
	quorum := t.hasQuorum()
	switch {
	case quorum != nil && !*quorum:
		return new(0)
	case quorum == nil || t.unknown > 0:
		return nil
	default:
		return new(t.live - t.majority)
	}
}

// rank orders tallies: quorum, then not known, then lost.
func (t tally) rank() int {
	switch quorum := t.hasQuorum(); {
	case quorum == nil:
		return 1
	case *quorum:
		return 0
	default:
		return 2
	}
}

func (c *cluster) count() tally {
	t := tally{listed: len(c.voters), majority: c.majority()}
	if c.leader != nil {
		t.led = true
		for _, s := range c.voters {
			if s.votesFor(c.leader.View) {
				t.live++
			}
		}
		return t
	}
	hidden := c.hiddenLeader()
	t.led = hidden != nil
	for _, s := range c.voters {
		switch {
		case s.member == nil:
		case s.member == hidden, s.member.View != nil && s.member.View.Status != status.Failed:
			t.live++
		case s.member.unknown():
			t.unknown++
		}
	}
	return t
}

// votesFor reports whether the server would acknowledge the leader's next entry.
func (s voter) votesFor(leader *status.View) bool {
	switch m := s.member; {
	case m == nil:
		return false
	case m.View != nil:
		return leader.Hears(s.row) && m.View.Status != status.Failed && m.View.Term <= leader.Term
	default:
		return m.heardBy(leader, s.row)
	}
}

// heardBy reports whether a member that gave no view is at work nonetheless.
func (m *member) heardBy(witness *status.View, row status.Row) bool {
	if m.unknown() {
		return witness.Hears(row)
	}
	return m.State == status.StateDown && !m.Frozen && witness.HearsRightNow(row)
}

// hiddenLeader returns the leader that gave no view, if a follower hears it.
func (c *cluster) hiddenLeader() *member {
	term := c.latestLedTerm()
	for _, s := range c.voters {
		if s.member == nil || s.member.View != nil {
			continue
		}
		if slices.ContainsFunc(c.members, func(m *member) bool { return m.View.Term == term && follows(m.View, s) }) {
			return s.member
		}
	}
	return nil
}

func follows(v *status.View, s voter) bool {
	return v.Participates() && v.Leader == s.row.ID && slices.ContainsFunc(v.Servers, func(row status.Row) bool {
		return row.ID == s.row.ID && row.Address == s.row.Address && s.member.heardBy(v, row)
	})
}

// count tallies the best-placed cluster. Without any Servers list the expected
// members stand in for it.
func (j *judgement) count() tally {
	var tallies []tally
	for _, c := range j.clusters {
		if len(c.voters) > 0 {
			tallies = append(tallies, c.count())
		}
	}
	if len(tallies) > 0 {
		return slices.MinFunc(tallies, func(a, b tally) int { return a.rank() - b.rank() })
	}
	if len(j.standalones()) > 0 {
		return tally{led: true, live: 1, listed: 1, majority: 1}
	}
	if j.fromFiles() && len(j.clustered()) > 0 {
		return tally{unknown: 1, majority: 1}
	}
	return tally{unknown: len(j.filter((*member).unknown)), listed: len(j.members), majority: len(j.members)/2 + 1}
}
