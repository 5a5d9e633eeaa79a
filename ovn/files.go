package ovn

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
)

// JudgeFiles judges saved cluster/status text. The path "-" is stdin.
func JudgeFiles(paths []string, stdin io.Reader) (*Verdict, error) {
	var answers []answer
	for _, path := range paths {
		found, err := readFile(path, stdin)
		if err != nil {
			return nil, err
		}
		answers = append(answers, found...)
	}
	var snapshots []snapshot
	for _, db := range databases() {
		members := savedMembers(db, answers)
		if len(members) > maxServers {
			return nil, fmt.Errorf("the files describe more than the limit of %d servers", maxServers)
		}
		if len(members) > 0 {
			snapshots = append(snapshots, snapshot{database: db, members: members})
		}
	}
	return judge(snapshots), nil
}

func readFile(path string, stdin io.Reader) ([]answer, error) {
	name, source := "standard input", stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		name, source = path, file
	}
	answers, err := readPasted(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return answers, nil
}

// savedMembers makes a member of each server. Of several outputs from one
// server the most advanced counts, and of equals the last.
func savedMembers(db database, answers []answer) []member {
	latest := map[string]answer{}
	for _, a := range answers {
		old, seen := latest[a.view.uuid]
		if a.view.database == db && (!seen || compareProgress(a.view, old.view) >= 0) {
			latest[a.view.uuid] = a
		}
	}
	sharing := map[string]int{}
	for _, a := range latest {
		sharing[hostOf(a.view.Address)]++
	}
	var members []member
	for uuid, a := range latest {
		name := hostOf(a.view.Address)
		if sharing[name] > 1 {
			name += "/" + uuid[:8]
		}
		members = append(members, member{name: name, answer: a})
	}
	slices.SortFunc(members, byName)
	return members
}

func compareProgress(a, b *View) int {
	return cmp.Or(cmp.Compare(a.CommitIndex, b.CommitIndex), cmp.Compare(a.Term, b.Term))
}

func byName(a, b member) int { return cmp.Compare(a.name, b.name) }
