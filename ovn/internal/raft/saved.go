package raft

import (
	"cmp"
	"fmt"
	"slices"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/ovn/internal/status"
)

// JudgeSaved judges answers that were read from files.
func JudgeSaved(answers []status.Answer) (*Verdict, error) {
	var snapshots []Snapshot
	for _, db := range central.Databases() {
		members := savedMembers(db, answers)
		if len(members) > status.MaxServers {
			return nil, fmt.Errorf("the files describe more than the limit of %d servers", status.MaxServers)
		}
		if len(members) > 0 {
			snapshots = append(snapshots, Snapshot{database: db, members: members})
		}
	}
	return Judge(snapshots), nil
}

// savedMembers makes a member of each server. Of several outputs from one
// server the most advanced counts, and of equals the last.
func savedMembers(db central.Database, answers []status.Answer) []member {
	latest := map[string]status.Answer{}
	for _, a := range answers {
		old, seen := latest[a.View.UUID]
		if a.View.Database == db && (!seen || compareProgress(a.View, old.View) >= 0) {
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
			name += "/" + uuid[:8]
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
