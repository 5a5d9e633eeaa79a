package raft

import (
	"cmp"
	"fmt"
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/ovn/internal/status"
)

// judgement is the work of judging one database.
type judgement struct {
	Snapshot
	// all is the judgement of each database, this one included.
	all []*judgement

	members  []*member
	clusters []*cluster
	tally    tally

	result   Database
	findings []check.Finding
}

// Judge is a pure function of the snapshots.
func Judge(snapshots []Snapshot) *Result {
	result := &Result{}
	for _, s := range snapshots {
		result.judgements = append(result.judgements, newJudgement(s))
	}
	// A remedy that stops a member needs the state of every database, so that comes first.
	for _, j := range result.judgements {
		j.all = result.judgements
		j.checkSplitBrain()
		j.checkLinks()
	}
	for _, j := range result.judgements {
		j.checkQuorum()
		j.checkStaleServers()
		j.checkAgreement()
		j.checkMembers()
		result.Databases = append(result.Databases, j.result)
		result.Add(j.findings...)
		result.Note(j.allNotes()...)
	}
	check.Sort(result.Findings)
	return result
}

func newJudgement(s Snapshot) *judgement {
	j := &judgement{Snapshot: s}
	for _, m := range slices.SortedFunc(slices.Values(s.members), byName) {
		j.members = append(j.members, &m)
	}
	j.clusters = groupClusters(j.members)
	for _, c := range j.clusters {
		j.assignVoters(c)
		j.addBeingAdded(c)
	}
	j.addMissingPods()
	j.markLostNodes()
	kept := j.keepNames()
	j.tally = j.count()
	j.result = Database{
		Name:    string(s.database),
		Members: []Member{},
		Servers: j.listedServers(),
		Links:   []Link{},
		Names:   kept,
	}
	j.result.HasQuorum = j.tally.hasQuorum()
	j.result.FailureTolerance = j.tally.tolerance()
	j.result.Standalone = len(j.standalones()) == 1 && len(j.clustered()) == 0
	return j
}

func (j *judgement) fromFiles() bool { return j.namespace == "" }

func (j *judgement) filter(keep func(*member) bool) []*member {
	return slices.DeleteFunc(slices.Clone(j.members), func(m *member) bool { return !keep(m) })
}

func (j *judgement) find(matches func(*member) bool) *member {
	if i := slices.IndexFunc(j.members, matches); i >= 0 {
		return j.members[i]
	}
	return nil
}

func (j *judgement) standalones() []*member {
	return j.filter(func(m *member) bool { return m.State == status.StateStandalone })
}

func (j *judgement) clustered() []*member {
	return j.filter(func(m *member) bool { return m.View != nil })
}

// clusterOf returns the cluster that a member says it is in, or that lists it.
func (j *judgement) clusterOf(m *member) *cluster {
	for _, c := range j.clusters {
		if _, listed := c.voterOf(m); listed || slices.Contains(c.members, m) {
			return c
		}
	}
	return nil
}

// report returns the finding, which stays valid until the next is reported.
func (j *judgement) report(name check.Name, labels check.Labels, detail string, remedy []check.Step) *check.Finding {
	labels["db"] = string(j.database)
	j.findings = append(j.findings, check.New(name, labels, detail, remedy...))
	return &j.findings[len(j.findings)-1]
}

func names(members []*member) string {
	list := make([]string, len(members))
	for i, m := range members {
		list[i] = m.name
	}
	return check.List(list)
}

// listedServers is the union of all Servers lists.
func (j *judgement) listedServers() []Server {
	servers := []Server{}
	for _, c := range j.clusters {
		for _, s := range c.voters {
			server := Server{ID: s.row.ID, Address: s.row.Address, Stale: s.stale != ""}
			if s.member != nil {
				server.Member = s.member.name
			}
			servers = append(servers, server)
		}
	}
	for _, m := range j.clustered() {
		for _, row := range m.View.Servers {
			servers = append(servers, Server{ID: row.ID, Address: row.Address})
		}
	}
	slices.SortStableFunc(servers, func(a, b Server) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.ID, b.ID), trueFirst(a.Stale, b.Stale))
	})
	return slices.CompactFunc(servers, func(a, b Server) bool { return a.ID == b.ID && a.Address == b.Address })
}

func (j *judgement) allNotes() []string {
	notes := slices.Clone(j.notes)
	if unseen := j.filter(func(m *member) bool { return m.State == status.StateUnknown }); len(unseen) > 0 {
		notes = append(notes, fmt.Sprintf("%s: no output from %s; known only by what the others say", j.database,
			names(unseen)))
	}
	if j.result.HasQuorum == nil {
		notes = append(notes, fmt.Sprintf("%s: too few members answered to tell whether there is quorum", j.database))
	}
	return notes
}
