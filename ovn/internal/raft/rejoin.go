package raft

import (
	"slices"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/ovn/internal/status"
)

// setAside moves files into a hidden folder, which Kube-OVN's start script leaves alone. A .hdr file that
// stayed would bring the old server back. A member that has just been told to join looks stuck for a moment too.
const setAside = `cd /etc/ovn && [ -z "$(find .kept -maxdepth 0 -mmin -10 2>/dev/null)" ] && ` +
	`kept=.kept/$(date +%%s) && mkdir -p "$kept" && ` +
	`for file in %s; do [ ! -e "$file" ] || mv "$file" "$kept" || exit; done`

// rejoinRemedy makes a member start afresh, and copy the data of the others. It
// covers both databases at once, as the pod has another name afterwards.
func (j *judgement) rejoinRemedy(m *member, when string) []check.Step {
	var guards []check.Step
	var files []string
	for _, each := range j.all {
		witnesses := each.majorityBeside(m.pod)
		if len(witnesses) == 0 {
			return advise("WARNING: keep every database file: the other members have no majority in " +
				each.database.Schema() + ". The runbook OVNQuorumLost has the rebuild.")
		}
		for _, witness := range witnesses {
			guards = append(guards, witness.pod.Connected(each.database))
		}
		own := each.find(func(other *member) bool { return other.pod == m.pod })
		if proofs := each.proofsOfOutsider(own, witnesses[0]); len(proofs) > 0 {
			guards = append(guards, proofs...)
			files = append(files, "ovn"+string(each.database)+"_db.db", "ovn"+string(each.database)+"_db.hdr")
		}
	}
	if len(files) == 0 {
		return nil
	}
	return []check.Step{
		check.Advice("%s, this makes %s join afresh. Its files move to /etc/ovn/.kept, and its old server may "+
			"then show as OVNStaleServer. It acts at most once in ten minutes.", when, m.name),
		check.Optional(check.Guarded("Nothing was done: it is no longer needed, not safe, or could not be checked.",
			append(guards, m.pod.Test(setAside, files), m.pod.Delete())...)),
	}
}

// majorityBeside returns sound members outside a pod that carry the largest cluster by themselves, or none.
func (j *judgement) majorityBeside(pod central.Container) []*member {
	if len(j.clusters) == 0 || j.clusters[0].leader == nil || j.clusters[0].hasRivalLeaders() {
		return nil
	}
	c := j.clusters[0]
	others := c.answering(pod)
	if len(others) < c.majority() || (c.leader.pod == pod && !j.canElect(others, c.majority())) {
		return nil
	}
	return others[:c.majority()]
}

// proofsOfOutsider succeed while a member's database is damaged, or no part of the witness's cluster.
func (j *judgement) proofsOfOutsider(m, witness *member) []check.Step {
	switch {
	case m == nil:
		return nil
	case m.State == status.StateOutside:
		return []check.Step{j.says(m, "cluster/status", "unknown cluster")}
	case m.State == status.StateStandalone:
		return []check.Step{j.says(m, "cluster/status", "is not a valid command"), j.hasNoMorePorts(m, witness)}
	case m.View == nil:
		return nil
	case slices.Contains([]string{status.Joining, status.Left, status.Failed}, m.View.Status):
		return []check.Step{j.says(m, "cluster/status", "Status: "+m.View.Status)}
	case m.View.ClusterID != witness.View.ClusterID:
		return []check.Step{j.says(m, "cluster/status", m.View.ClusterID), j.hasNoMorePorts(m, witness)}
	case storageFailure(m) != "":
		return []check.Step{j.says(m, storageQuery, "status: "+m.Storage), j.says(witness, storageQuery, "status: ok")}
	default:
		return nil
	}
}

// hasNoMorePorts keeps the only copy of the real data from being set aside.
func (j *judgement) hasNoMorePorts(m, witness *member) check.Step {
	return check.All(
		check.Command("own=$(%s)", j.countPorts(m)),
		check.Command("theirs=$(%s)", j.countPorts(witness)),
		check.Command(`[ "${own%% ports}" -le "${theirs%% ports}" ]`))
}

// countPorts counts inside the pod, so that one that cannot be asked prints no number at all.
func (j *judgement) countPorts(m *member) check.Step {
	table := "Logical_Switch_Port"
	if j.database == central.SB {
		table = "Port_Binding"
	}
	return m.pod.Test(`rows=$(ovsdb-client --timeout=20 dump %s %s %s _uuid) && `+
		`echo "$(echo "$rows" | grep -cE "^[0-9a-f]{8}-") ports"`, j.database.Socket(), j.database.Schema(), table)
}
