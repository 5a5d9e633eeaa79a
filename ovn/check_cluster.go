package ovn

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cozystack-exporter/internal/finding"
)

func (j *judgement) checkQuorum() {
	j.result.HasQuorum, j.result.FailureTolerance = j.tally.hasQuorum(), j.tally.tolerance()
	j.result.Leaders = len(j.standalones()) + len(j.filter(func(m *member) bool { return m.view != nil && m.view.Leads() }))
	if j.result.Leaders == 0 && j.tally.led {
		j.result.Leaders = 1
	}
	if j.quorumLost() {
		j.report(finding.OVNQuorumLost, finding.Labels{}, j.quorumDetail(), j.quorumRemedy())
	}
}

func (j *judgement) quorumLost() bool { return j.result.HasQuorum != nil && !*j.result.HasQuorum }

func (j *judgement) down() []*member {
	return j.filter(func(m *member) bool { return m.state == stateDown })
}

func (j *judgement) quorumDetail() string {
	schema, t := j.database.schema(), j.tally
	if len(j.down()) == len(j.members) {
		return fmt.Sprintf("%s is down on every member (%s), so it serves no reads or writes.", schema, names(j.members))
	}
	detail := fmt.Sprintf("%s takes no writes: %d of its %d servers are live, and it needs %d.", schema, t.live, t.listed, t.majority)
	if t.live >= t.majority {
		detail = fmt.Sprintf("%s takes no writes: %d of its %d servers run, but they have no working leader.", schema, t.live, t.listed)
	}
	if down := j.down(); len(down) > 0 {
		detail += " Down: " + names(down) + "."
	}
	return detail
}

func (j *judgement) checkSplitBrain() {
	var sides []string
	for _, c := range j.clusters {
		sides = append(sides, fmt.Sprintf("cluster %.8s on %s", c.id, names(c.members)))
	}
	if joiners := j.clustered(); len(j.clusters) == 0 && len(joiners) > 0 {
		sides = append(sides, "a clustered database on "+names(joiners))
	}
	for _, m := range j.standalones() {
		sides = append(sides, "a standalone database on "+m.name)
	}
	var detail string
	switch {
	case len(sides) > 1:
		detail = fmt.Sprintf("%s exists as %d separate databases: %s.", j.database.schema(), len(sides), strings.Join(sides, "; "))
	case len(j.clusters) == 1 && j.clusters[0].hasRivalLeaders():
		leaders := j.filter(func(m *member) bool { return m.view != nil && m.view.Leads() })
		detail = fmt.Sprintf("%s has several leaders in one term: %s.", j.database.schema(), names(leaders))
	default:
		return
	}
	j.result.SplitBrain = true
	j.report(finding.OVNSplitBrain, finding.Labels{}, detail+" Clients of each see different data.", j.splitBrainRemedy())
}

func (j *judgement) checkStaleServers() {
	reported := map[string]bool{}
	for _, c := range j.clusters {
		for _, s := range c.seats {
			if s.stale == "" || reported[s.row.ID] {
				continue
			}
			reported[s.row.ID] = true
			detail := fmt.Sprintf("Server %s at %s is still a voter, but %s. It can never vote, yet it counts: a majority is now %d of %d.",
				s.row.ID, s.row.Address, s.stale, c.majority(), len(c.seats))
			j.report(finding.OVNStaleServer, finding.Labels{"server_id": s.row.ID}, detail, j.kickRemedy(c, s.row))
		}
		j.checkSharedAddresses(c)
	}
}

// checkSharedAddresses covers saved text that shows one of two servers to be
// stale, but not which.
func (j *judgement) checkSharedAddresses(c *cluster) {
	for i := 1; i < len(c.seats); i++ {
		a, b := c.seats[i-1], c.seats[i]
		if j.fromFiles() && a.holder != nil && a.holder == b.holder && endpoint(a.row.Address) == endpoint(b.row.Address) {
			detail := fmt.Sprintf("Servers %s and %s are both listed at %s, so one of them is stale. The output of that member would tell which.",
				a.row.ID, b.row.ID, a.row.Address)
			j.report(finding.OVNStaleServer, finding.Labels{"server_id": ""}, detail, j.statusRemedy(a.holder))
			return
		}
	}
}

// aspect is something that the members of a cluster must agree on. An empty
// opinion is none: a member that knows no leader does not name another.
type aspect struct {
	name    string
	opinion func(*View) string
}

func aspects() []aspect {
	return []aspect{
		{"leader", func(v *View) string { return v.Leader }},
		{"term", func(v *View) string { return strconv.FormatUint(v.Term, 10) }},
		{"membership", membershipOf},
	}
}

func membershipOf(v *View) string {
	servers := make([]string, len(v.Servers))
	for i, row := range v.Servers {
		servers[i] = row.ID + "@" + hostOf(row.Address)
	}
	slices.Sort(servers)
	return strings.Join(servers, " ")
}

func (j *judgement) checkAgreement() {
	j.result.Divergence = map[string]int{"cluster_id": max(len(j.clusters)-1, 0)}
	for _, a := range aspects() {
		var widest map[string][]*member
		for _, c := range j.clusters {
			if opinions := c.opinions(a); len(opinions) > len(widest) {
				widest = opinions
			}
		}
		j.result.Divergence[a.name] = max(len(widest)-1, 0)
		if len(widest) > 1 {
			j.reportDivergence(a, widest)
		}
	}
}

func (c *cluster) opinions(a aspect) map[string][]*member {
	opinions := map[string][]*member{}
	for _, m := range c.members {
		outOfIt := m.view.Status == statusJoining || m.view.Status == statusFailed || m.view.Status == statusLeft
		if opinion := a.opinion(m.view); opinion != "" && !outOfIt {
			opinions[opinion] = append(opinions[opinion], m)
		}
	}
	return opinions
}

func (j *judgement) reportDivergence(a aspect, opinions map[string][]*member) {
	var parts []string
	var fewest []*member
	for _, opinion := range slices.Sorted(maps.Keys(opinions)) {
		parts = append(parts, fmt.Sprintf("%s on %s", opinion, names(opinions[opinion])))
		if fewest == nil || len(opinions[opinion]) < len(fewest) {
			fewest = opinions[opinion]
		}
	}
	detail := fmt.Sprintf("The members disagree on the %s: %s.", a.name, strings.Join(parts, "; "))
	j.report(finding.OVNViewsDiverge, finding.Labels{"aspect": a.name}, detail, j.networkRemedy(fewest[0]))
}

func (j *judgement) checkLinks() {
	for _, c := range j.clusters {
		active := slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return !m.view.participates() })
		for i, a := range active {
			for _, b := range active[i+1:] {
				j.checkLink(a, b)
			}
		}
	}
}

// checkLink accepts a connection in either direction, since Raft uses whichever exists.
func (j *judgement) checkLink(a, b *member) {
	rowOfB, rowOfA := slices.IndexFunc(a.view.Servers, b.is), slices.IndexFunc(b.view.Servers, a.is)
	if rowOfB < 0 || rowOfA < 0 {
		return
	}
	up := a.view.acceptedFrom(a.view.Servers[rowOfB]) || b.view.acceptedFrom(b.view.Servers[rowOfA])
	j.result.Links = append(j.result.Links, Link{Member: a.name, Peer: b.name, Up: up})
	if !up {
		detail := fmt.Sprintf("%s (%s) and %s (%s) have no Raft connection either way, so they could not elect a leader together.",
			a.name, a.view.Address, b.name, b.view.Address)
		j.report(finding.OVNLinkDown, finding.Labels{"member": a.name, "peer": b.name}, detail, j.networkRemedy(a))
	}
}
