package raft

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/ovn/internal/status"
)

func (j *judgement) checkQuorum() {
	j.result.Leaders = len(j.standalones()) +
		len(j.filter(func(m *member) bool { return m.View != nil && m.View.Leads() }))
	if j.result.Leaders == 0 && j.tally.led {
		j.result.Leaders = 1
	}
	if j.quorumLost() {
		f := j.report(check.OVNQuorumLost, check.Labels{}, j.quorumDetail(), j.quorumRemedy())
		f.About = clientsOfDatabases(j.namespace)
	}
}

func (j *judgement) quorumLost() bool { return j.result.HasQuorum != nil && !*j.result.HasQuorum }

func (j *judgement) down() []*member {
	return j.filter(func(m *member) bool { return m.State == status.StateDown })
}

func (j *judgement) quorumDetail() string {
	schema := j.database.Schema()
	t := j.tally
	if len(j.down()) == len(j.members) {
		return fmt.Sprintf("%s is down on every member (%s), so it serves no reads or writes.", schema,
			names(j.members))
	}
	detail := fmt.Sprintf("%s takes no writes: %d of its %d servers are live, and it needs %d.", schema, t.live,
		t.listed, t.majority)
	if t.live >= t.majority {
		detail = fmt.Sprintf("%s takes no writes: %d of its %d servers run, but they have no working leader.", schema,
			t.live, t.listed)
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
		detail = fmt.Sprintf("%s exists as %d separate databases: %s.", j.database.Schema(), len(sides),
			strings.Join(sides, "; "))
	case len(j.clusters) == 1 && j.clusters[0].hasRivalLeaders():
		leaders := j.filter(func(m *member) bool { return m.View != nil && m.View.Leads() })
		detail = fmt.Sprintf("%s has several leaders in one term: %s.", j.database.Schema(), names(leaders))
	default:
		return
	}
	j.result.SplitBrain = true
	j.report(check.OVNSplitBrain, check.Labels{}, detail+" Clients of each see different data.", j.splitBrainRemedy())
}

func (j *judgement) checkStaleServers() {
	reported := map[string]bool{}
	for _, c := range j.clusters {
		for _, s := range c.voters {
			if s.stale == "" || reported[s.row.ID] {
				continue
			}
			reported[s.row.ID] = true
			detail := fmt.Sprintf("Server %s at %s is still a voter, but %s. "+
				"It can never vote, yet it counts: a majority is now %d of %d.",
				s.row.ID, s.row.Address, s.stale, c.majority(), len(c.voters))
			j.report(check.OVNStaleServer, check.Labels{"server_id": s.row.ID, "address": s.row.Address}, detail,
				j.kickRemedy(c, s.row))
		}
		j.checkSharedAddresses(c)
	}
}

// checkSharedAddresses covers saved text that shows one of two servers to be
// stale, but not which.
func (j *judgement) checkSharedAddresses(c *cluster) {
	for i := 1; i < len(c.voters); i++ {
		a, b := c.voters[i-1], c.voters[i]
		if j.fromFiles() && a.member != nil && a.member == b.member &&
			status.Endpoint(a.row.Address) == status.Endpoint(b.row.Address) {
			detail := fmt.Sprintf("Servers %s and %s are both listed at %s, so one of them is stale. "+
				"The output of that member would tell which.",
				a.row.ID, b.row.ID, a.row.Address)
			j.report(check.OVNStaleServer, check.Labels{"server_id": "", "address": a.row.Address}, detail,
				j.statusRemedy(a.member))
			return
		}
	}
}

// aspect is something that the members of a cluster must agree on. An empty
// opinion is none: a member that knows no leader does not name another.
type aspect struct {
	name    string
	opinion func(*status.View) string
}

func aspects() []aspect {
	return []aspect{
		{"leader", func(v *status.View) string { return v.Leader }},
		{"term", func(v *status.View) string { return strconv.FormatUint(v.Term, 10) }},
		{"membership", membershipOf},
	}
}

func membershipOf(v *status.View) string {
	servers := make([]string, len(v.Servers))
	for i, row := range v.Servers {
		servers[i] = row.ID + "@" + status.HostOf(row.Address)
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
		outOfIt := m.View.Status == status.Joining || m.View.Status == status.Failed || m.View.Status == status.Left
		if opinion := a.opinion(m.View); opinion != "" && !outOfIt {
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
	j.report(check.OVNViewsDiverge, check.Labels{"aspect": a.name}, detail, j.networkRemedy(fewest[0]))
}

func (j *judgement) checkLinks() {
	for _, c := range j.clusters {
		active := slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return !m.View.Participates() })
		for i, a := range active {
			for _, b := range active[i+1:] {
				j.checkLink(a, b)
			}
		}
	}
}

// checkLink accepts a connection in either direction, since Raft uses whichever exists.
func (j *judgement) checkLink(a, b *member) {
	rowOfB := slices.IndexFunc(a.View.Servers, b.is)
	rowOfA := slices.IndexFunc(b.View.Servers, a.is)
	if rowOfB < 0 || rowOfA < 0 {
		return
	}
	up := a.View.AcceptedFrom(a.View.Servers[rowOfB]) || b.View.AcceptedFrom(b.View.Servers[rowOfA])
	j.result.Links = append(j.result.Links, Link{Member: a.name, Peer: b.name, Up: up})
	if !up {
		detail := fmt.Sprintf(
			"%s (%s) and %s (%s) have no Raft connection either way, so they could not elect a leader together.",
			a.name, a.View.Address, b.name, b.View.Address)
		j.report(check.OVNLinkDown, check.Labels{"member": a.name, "peer": b.name}, detail, j.networkRemedy(a))
	}
}

// clientsOfDatabases are the workloads of Kube-OVN that fail their probes while there is no quorum.
func clientsOfDatabases(namespace string) (things []check.Thing) {
	for _, name := range []string{"ovn-central", "kube-ovn-controller", "kube-ovn-monitor"} {
		things = append(things, check.Object("Deployment", namespace, name).Unwell())
	}
	for _, name := range []string{"kube-ovn-cni", "ovs-ovn"} {
		things = append(things, check.Object("DaemonSet", namespace, name).Unwell())
	}
	return things
}
