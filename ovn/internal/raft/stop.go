package raft

import (
	"fmt"
	"slices"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/ovn/internal/status"
)

// remaining lists the members that vote now, and are not stopped. One with
// failed storage is left out: it may acknowledge entries, but cannot take over.
func (c *cluster) remaining(stopped func(*member) bool) (members []*member) {
	for _, v := range c.voters {
		if v.votesFor(c.leader.View) && storageFailure(v.member) == "" && !stopped(v.member) {
			members = append(members, v.member)
		}
	}
	return members
}

// answering lists those that remain without a pod, and have said so themselves.
func (c *cluster) answering(without central.Container) []*member {
	return slices.DeleteFunc(c.remaining(func(m *member) bool { return m.pod == without }),
		func(m *member) bool { return m.View == nil })
}

// survivesWithout reports whether the database would have quorum with some
// members stopped. It is nil where that depends on one that could not be asked.
func (j *judgement) survivesWithout(stopped func(*member) bool) *bool {
	switch {
	case j.result.SplitBrain || j.quorumLost():
		return new(false)
	case j.result.Standalone:
		return new(!stopped(j.standalones()[0]))
	case j.realLeader() == nil:
		return nil
	}
	c := j.clusters[0]
	remaining := c.remaining(stopped)
	switch {
	case len(remaining) < c.majority():
		return new(false)
	case !stopped(c.leader) || j.canElect(remaining, c.majority()):
		return new(true)
	case slices.ContainsFunc(remaining, func(m *member) bool { return m.View == nil }):
		return nil
	default:
		return new(false)
	}
}

// canElect reports whether one of the members has links to enough of the others to win.
func (j *judgement) canElect(members []*member, majority int) bool {
	return slices.ContainsFunc(members, func(candidate *member) bool {
		votes := 1
		for _, other := range members {
			if slices.Contains(j.result.Links, Link{candidate.name, other.name, true}) ||
				slices.Contains(j.result.Links, Link{other.name, candidate.name, true}) {
				votes++
			}
		}
		return votes >= majority
	})
}

// restartGuards returns the steps that show a restart of a pod to be harmless
// for every database: it is silent there anyway, or the others have quorum. If
// that is not so even now, it returns the database that needs the pod.
func (j *judgement) restartGuards(pod central.Container) (guards []check.Step, neededBy central.Database) {
	inPod := func(m *member) bool { return m.pod == pod }
	for _, other := range j.all {
		survives := other.survivesWithout(inPod)
		if m := other.find(inPod); m != nil && m.State == status.StateDown && (m.Frozen || other.quorumLost()) {
			guards = append(guards, pod.DatabaseSilent(other.database))
			continue
		}
		if survives == nil || !*survives {
			return nil, other.database
		}
		for _, c := range other.clusters {
			answering := c.answering(pod)
			if len(answering) < c.majority() {
				return nil, other.database
			}
			for _, m := range answering[:c.majority()] {
				guards = append(guards, m.pod.Connected(other.database))
			}
		}
	}
	return guards, ""
}

// Without gives a finding for each database that needs one of the nodes. It
// fails if a member could not be asked, as no answer would be more than a guess.
func (v *Result) Without(nodes []string) (findings []check.Finding, err error) {
	for _, j := range v.judgements {
		if unseen := j.filter((*member).unknown); len(unseen) > 0 {
			return nil, fmt.Errorf("the state of %s in %s is unknown", names(unseen), j.database)
		}
		survives := j.survivesWithout(func(m *member) bool { return slices.Contains(nodes, m.pod.Node) })
		if survives == nil {
			return nil, fmt.Errorf("the leader of %s does not answer", j.database)
		}
		if !*survives {
			findings = append(findings, j.neededNodes(nodes)...)
		}
	}
	return findings, nil
}

// AskWithout adds what Without gives to the findings.
func (v *Result) AskWithout(nodes []string) error {
	findings, err := v.Without(nodes)
	if err != nil {
		return fmt.Errorf("cannot tell whether a node may go down: %w", err)
	}
	v.Add(findings...)
	check.Sort(v.Findings)
	return nil
}

// neededNodes blames the nodes that run a member. If none does, quorum is lost already, and no node should go.
func (j *judgement) neededNodes(nodes []string) (findings []check.Finding) {
	hosting := slices.DeleteFunc(slices.Clone(nodes), func(node string) bool {
		return j.find(func(m *member) bool { return m.pod.Node == node && m.Up() }) == nil
	})
	if len(hosting) == 0 {
		hosting = nodes
	}
	for _, node := range hosting {
		findings = append(findings, check.New(check.OVNNodeNeeded, check.Labels{"db": string(j.database), "node": node},
			fmt.Sprintf("%s would have no quorum without %s: %s.", j.database.Schema(), check.List(nodes),
				j.whyNeeded(nodes)),
			check.Advice("WARNING: do not drain or reboot %s. Clear the other OVN findings first, then ask again.",
				node),
			check.Kubectl(j.namespace, "get pods -o wide")))
	}
	return findings
}

func (j *judgement) whyNeeded(nodes []string) string {
	switch {
	case j.result.Standalone:
		return "it runs as a single server"
	case j.realLeader() == nil:
		return "it has no working quorum even now"
	}
	c := j.clusters[0]
	left := len(c.remaining(func(m *member) bool { return slices.Contains(nodes, m.pod.Node) }))
	if left >= c.majority() {
		return "the members that remain lack the links to elect a leader"
	}
	return fmt.Sprintf("%d of its %d listed servers would remain, and it needs %d", left, len(c.voters), c.majority())
}
