package raft

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/ovn/internal/status"
)

// JudgeSaved judges what was read from files.
func JudgeSaved(paste status.Paste, nodes map[kube.Key]Node) (*Result, error) {
	var snapshots []Snapshot
	for _, db := range central.Databases() {
		answers := slices.DeleteFunc(slices.Clone(paste.Answers), func(a status.Answer) bool {
			return a.View.Database != db
		})
		s := Snapshot{database: db, savedNodes: nodes}
		if status.Reconcile(answers) {
			s.notes = []string{fmt.Sprintf("%s: the addresses are masked, so servers are told apart by their IDs "+
				"alone, and a stale one may go unseen", db)}
		}
		s.members = savedMembers(answers)
		s.addRefusals(slices.DeleteFunc(slices.Clone(paste.Refusals), func(r status.Refusal) bool {
			return r.Database != db
		}))
		if len(s.members)+s.missingPods > status.MaxServers {
			return nil, fmt.Errorf("the files describe more than the limit of %d servers", status.MaxServers)
		}
		if len(s.members) > 0 {
			snapshots = append(snapshots, s)
		}
	}
	if len(snapshots) == 0 {
		return nil, errors.New("no output of ovn-appctl cluster/status found, only a failed attempt to get one")
	}
	result := Judge(snapshots)
	if slices.ContainsFunc(snapshots, Snapshot.lacksStorage) {
		result.LeaveOut("OVN's storage",
			"cluster/status looks healthy on damaged data, and the files lack the output of "+
				storageQuery)
	}
	for _, output := range paste.Unusable {
		result.Add(check.NotJudged("ovn", output.Subject, "cut_off", output.Error()+".",
			check.Advice("Ask for that output again, whole.")))
	}
	return result, nil
}

func (s Snapshot) lacksStorage() bool {
	return slices.ContainsFunc(s.members, func(m member) bool { return m.View != nil && m.Storage == "" })
}

// placeUnseen gives the members without output the Nodes at their addresses, if the files have those.
func (j *judgement) placeUnseen() {
	for _, m := range j.members {
		if node := (Inventory{Nodes: j.savedNodes}).nodeAt(m.name); m.View == nil && node != "" {
			m.nodeAtAddress = node
			m.nodeLost = j.savedNodes[kube.Key{Name: node}].Ready != "True"
		}
	}
}

// addRefusals counts members that refused. Beside a view they are some of the
// servers that it lists. With none, several named ones are all that is known of the database.
func (s *Snapshot) addRefusals(refusals []status.Refusal) {
	if len(s.members) > 0 {
		s.missingPods = len(refusals)
		return
	}
	if len(refusals) > 1 && refusals[0].Member != "" {
		for _, r := range refusals {
			s.members = append(s.members, member{name: r.Member, Answer: refused()})
		}
	}
}

func refused() status.Answer {
	return status.Answer{State: status.StateDown, Why: "its ovsdb-server is not running, or does not answer"}
}

// savedMembers makes a member of each server. Of several outputs from one
// server the most advanced counts, and of equals the last.
func savedMembers(answers []status.Answer) []member {
	latest := map[string]status.Answer{}
	for _, a := range answers {
		old, seen := latest[a.View.UUID]
		if !seen || compareProgress(a.View, old.View) >= 0 {
			latest[a.View.UUID] = a
		}
	}
	sharing := map[string]int{}
	for _, a := range latest {
		sharing[status.HostOf(a.View.Address)]++
	}
	var members []member
	for uuid, a := range latest {
		name := status.HostOf(a.View.Address)
		if sharing[name] > 1 {
			name += "/" + uuid[:min(8, len(uuid))]
		}
		members = append(members, member{name: name, Answer: a})
	}
	slices.SortFunc(members, byName)
	return members
}

func compareProgress(a, b *status.View) int {
	return cmp.Or(cmp.Compare(a.CommitIndex, b.CommitIndex), cmp.Compare(a.Term, b.Term))
}

func byName(a, b member) int { return cmp.Compare(a.name, b.name) }
