package raft

import (
	"slices"
	"strconv"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/ovn/internal/status"
)

// kickWarning must go with every mention of a kick.
func kickWarning() []check.Step {
	return []check.Step{
		check.Advice("WARNING: on Kube-OVN v1.15.9, v1.15.10, v1.16.0 and v1.16.1, a leader that lists fewer"),
		check.Advice("servers than NODE_IPS deletes its own database. On those versions, upgrade before any kick."),
	}
}

// on runs a command in a member's container. Without a pod it can only say where.
func (j *judgement) on(m *member, command ...string) []check.Step {
	if m.container == "" {
		return []check.Step{check.Advice("On %s:", m.name), check.Command(command...)}
	}
	return []check.Step{check.Kubectl(j.namespace, append([]string{"exec", m.name, "-c", m.container, "--"}, command...)...)}
}

func (j *judgement) appctl(m *member, command string, args ...string) []check.Step {
	socket := "/var/run/ovn/ovn" + string(j.database) + "_db.ctl"
	return j.on(m, append([]string{"ovn-appctl", "-T", "5", "-t", socket, command, j.database.Schema()}, args...)...)
}

func (j *judgement) serverLog(m *member) []check.Step {
	return j.on(m, "tail", "-n", "30", "/var/log/ovn/ovsdb-server-"+string(j.database)+".log")
}

func advise(advice string, steps ...[]check.Step) []check.Step {
	return append([]check.Step{check.Advice("%s", advice)}, slices.Concat(steps...)...)
}

func (j *judgement) kubectl(args ...string) []check.Step {
	return []check.Step{check.Kubectl(j.namespace, args...)}
}

func (j *judgement) statusRemedy(m *member) []check.Step { return j.appctl(m, "cluster/status") }

func (j *judgement) quorumRemedy() []check.Step {
	const runbook = "If a majority is gone for good, rebuild from one good file: see the runbook OVNQuorumLost."
	if down := j.down(); len(down) > 0 {
		return append(advise("Bring members back, and keep every database file.", j.downRemedy(down[0])), advise(runbook)...)
	}
	return append(j.networkRemedy(j.members[0]), advise(runbook)...)
}

func (j *judgement) splitBrainRemedy() []check.Step {
	steps := advise("Restart nothing yet. Find the side with the real data, usually the one with more rows:")
	table := map[central.Database]string{"nb": "Logical_Switch_Port", "sb": "Port_Binding"}[j.database]
	socket := "unix:/var/run/ovn/ovn" + string(j.database) + "_db.sock"
	sides := j.standalones()
	for _, c := range j.clusters {
		sides = append(sides, c.members[0])
	}
	for _, m := range sides {
		dump := j.on(m, "ovsdb-client", "dump", socket, j.database.Schema(), table, "_uuid")
		dump[len(dump)-1] += " | wc -l"
		steps = append(steps, dump...)
	}
	return append(steps, advise("Then make the other side join it afresh: see the runbook OVNSplitBrain.")...)
}

func (j *judgement) kickRemedy(c *cluster, row status.Row) []check.Step {
	via := c.members[0]
	if c.leader != nil {
		via = c.leader
	}
	target := kickTarget(c, row)
	switch quorum := c.count().hasQuorum(); {
	case j.result.SplitBrain:
		return advise("Settle OVNSplitBrain first: this list may be on the side that you discard.", j.statusRemedy(via))
	case quorum == nil || !*quorum:
		return advise("Restore quorum first: without a leader the list cannot change.", j.statusRemedy(via))
	case target == "":
		return advise("Its short ID and its address are both shared. Find its full ID in the Raft log:",
			j.on(via, "ovsdb-tool", "show-log", "-mm", "/etc/ovn/ovn"+string(j.database)+"_db.db"))
	default:
		return append(kickWarning(), j.appctl(via, "cluster/kick", target)...)
	}
}

// kickTarget names a server so that cluster/kick can mean no other, if that is possible.
func kickTarget(c *cluster, row status.Row) string {
	sameID, sameAddress := 0, 0
	for _, s := range c.voters {
		if s.row.ID == row.ID {
			sameID++
		}
		if s.row.Address == row.Address {
			sameAddress++
		}
	}
	switch {
	case sameID == 1:
		return row.ID
	case sameAddress == 1:
		return row.Address
	default:
		return ""
	}
}

func (j *judgement) storageRemedy(m *member) []check.Step {
	return append(
		advise("Check the disk, and read the error:", j.on(m, "df", "-h", "/etc/ovn"), j.serverLog(m)),
		advise("If it survives a restart, replace the database of this member: see the runbook OVNStorageFailed.")...)
}

func (j *judgement) downRemedy(m *member) []check.Step {
	switch {
	case m.container == "":
		return advise("See why no pod runs for "+m.name+":", j.kubectl("get", "events", "--sort-by=.lastTimestamp"), j.kubectl("get", "nodes", "-o", "wide"))
	case m.Frozen:
		return advise("If it is still stuck, restart it. Its database file stays on the node.", j.kubectl("delete", "pod", m.name))
	default:
		return advise("See why it stopped:", j.kubectl("describe", "pod", m.name), j.serverLog(m))
	}
}

func (j *judgement) unreachableRemedy(m *member) []check.Step {
	return advise("The path through the API server and the kubelet failed. Try it yourself, and check the node:",
		j.statusRemedy(m), j.kubectl("get", "pod", m.name, "-o", "wide"))
}

func (j *judgement) outsideRemedy(m *member) []check.Step {
	return append(advise("Read why:", j.serverLog(m)),
		advise("If it lasts, make it join afresh: see the runbook OVNMemberNotInCluster.")...)
}

func (j *judgement) networkRemedy(m *member) []check.Step {
	port := map[central.Database]string{"nb": "6643", "sb": "6644"}[j.database]
	return advise("Check that TCP port "+port+" is open between the members. The log names the peers that fail:", j.serverLog(m))
}

func (j *judgement) laggingRemedy(m *member) []check.Step {
	return advise("Look for a slow disk, a starved CPU (long poll intervals) or a lossy link:", j.serverLog(m))
}

func (j *judgement) labelRemedy(m *member) []check.Step {
	label := j.database.LeaderLabel() + "=" + strconv.FormatBool(m == j.realLeader())
	return advise("The leader checker in this pod should have set it. Set it now, then read why it did not:",
		j.kubectl("label", "--overwrite", "pod", m.name, label), j.kubectl("logs", m.name, "-c", m.container, "--tail=30"))
}
