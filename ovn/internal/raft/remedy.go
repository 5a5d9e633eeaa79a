package raft

import (
	"slices"
	"strconv"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
)

const storageQuery = "ovsdb-server/get-db-storage-status"

// on says where steps must run, if there is no pod to run them in.
func (j *judgement) on(m *member, steps ...check.Step) []check.Step {
	if m.pod.Name == "" {
		return advise("On "+m.name+":", steps)
	}
	return steps
}

func (j *judgement) appctl(m *member, command string, args ...string) check.Step {
	return m.pod.Run("ovn-appctl -T 5 -t %s %s", j.database.ControlSocket(),
		append([]string{command, j.database.Schema()}, args...))
}

// says succeeds if a member's answer to a command, be it an error, holds a phrase.
func (j *judgement) says(m *member, command, phrase string) check.Step {
	return m.pod.Test("ovn-appctl -T 5 -t %s %s %s 2>&1 | grep -qF %s", j.database.ControlSocket(), command,
		j.database.Schema(), phrase)
}

func (j *judgement) serverLog(m *member) []check.Step {
	return j.on(m, m.pod.Run("tail -n 30 /var/log/ovn/ovsdb-server-%s.log", j.database))
}

func advise(advice string, steps ...[]check.Step) []check.Step {
	return append([]check.Step{check.Advice("%s", advice)}, slices.Concat(steps...)...)
}

func (j *judgement) kubectl(format string, args ...any) []check.Step {
	return []check.Step{check.Kubectl(j.namespace, format, args...)}
}

func (j *judgement) statusRemedy(m *member) []check.Step {
	return j.on(m, j.appctl(m, "cluster/status"))
}

func (j *judgement) quorumRemedy() []check.Step {
	const runbook = "If a majority is gone for good, rebuild from one good file: see the runbook OVNQuorumLost."
	if down := j.down(); len(down) > 0 {
		return append(advise("Bring members back, and keep every database file.", j.downRemedy(down[0])),
			advise(runbook)...)
	}
	return append(j.networkRemedy(j.members[0]), advise(runbook)...)
}

func (j *judgement) splitBrainRemedy() []check.Step {
	steps := advise(
		"WARNING: restart nothing yet. The side with the real data usually has more ports; an error is no count.")
	var sides []*member
	for _, c := range j.clusters {
		sides = append(sides, c.members[0])
	}
	sides = append(sides, j.standalones()...)
	for _, m := range sides {
		steps = append(steps, j.on(m, j.countPorts(m))...)
	}
	return append(steps, j.offerRejoin(sides[len(sides)-1], "If the last of these is the side to discard")...)
}

// offerRejoin needs a live cluster: saved text does not show the other database, or where members run.
func (j *judgement) offerRejoin(m *member, when string) []check.Step {
	if j.fromFiles() {
		return advise(when + ", it must join afresh. The report on the live cluster has the command for that.")
	}
	return j.rejoinRemedy(m, when)
}

func (j *judgement) storageRemedy(m *member) []check.Step {
	return append(
		advise("Check the disk, and read the error:", j.on(m, m.pod.Run("df -h /etc/ovn")), j.serverLog(m)),
		j.offerRejoin(m, "Once the disk has room")...)
}

func (j *judgement) downRemedy(m *member) []check.Step {
	switch {
	case m.nodeLost && (j.fromFiles() || m.pod.Name != ""):
		return check.Steps("Bring the node back; the member then rejoins by itself. Do not kick it.",
			check.Command("kubectl describe node %s", m.node()))
	case j.fromFiles():
		return advise("See why it stopped:", j.serverLog(m))
	case m.pod.Name == "":
		return j.noPodRemedy(m)
	case m.pod.Stopped != "":
		return advise("See why it stopped:", j.kubectl("describe pod %s", m.pod.Pod.Name),
			j.kubectl("logs %s -c %s --previous --tail=30", m.pod.Pod.Name, m.pod.Name))
	case !m.Frozen:
		return advise("See why it stopped:", j.serverLog(m), j.restartIfSpare(m, m.pod.DatabaseSilent(j.database)))
	default:
		return advise("Look for a stalled disk or a starved CPU:", j.serverLog(m),
			j.restartIfSpare(m, m.pod.DatabaseSilent(j.database)))
	}
}

func (j *judgement) noPodRemedy(m *member) []check.Step {
	if len(j.strays) == 0 {
		return advise("See why no pod runs for "+m.name+":", j.kubectl("get events --sort-by=.lastTimestamp"),
			j.kubectl("get nodes -o wide"))
	}
	return advise("NODE_IPS lacks the address of "+check.List(j.strays)+", which therefore exits. "+
		"If its node replaces the one of "+m.name+
		", NODE_IPS must change, and an edit of the Deployment does not last. "+
		"The runbook OVNMemberDown has the steps.", j.kubectl("get pods -o wide"))
}

// restartIfSpare offers a restart that acts only while the fault holds.
func (j *judgement) restartIfSpare(m *member, fault check.Step) []check.Step {
	guards, neededBy := j.restartGuards(m.pod)
	if neededBy != "" {
		return advise("WARNING: do not restart this pod: " + neededBy.Schema() + " cannot spare it.")
	}
	if !slices.Contains(guards, fault) {
		guards = slices.Insert(guards, 0, fault)
	}
	return m.pod.Restart(guards...)
}

func (j *judgement) disconnectedRemedy(m *member) []check.Step {
	steps := j.networkRemedy(m)
	if j.fromFiles() && m.View == nil {
		return append(advise("It gave no output itself, so see first whether its node is up, and its server answers:",
			j.kubectl("get nodes -o wide"), j.statusRemedy(m)), steps...)
	}
	if j.fromFiles() || m.View == nil || m.View.Leader != "" || j.quorumLost() {
		return steps
	}
	steps = append(steps, check.Advice("If the network is sound and it still knows no leader, restart it."))
	for _, step := range j.restartIfSpare(m, j.says(m, "cluster/status", "Leader: unknown")) {
		steps = append(steps, check.Optional(step))
	}
	return steps
}

func (j *judgement) unreachableRemedy(m *member) []check.Step {
	return advise("The path through the API server and the kubelet failed. Try it yourself, and check the node:",
		j.statusRemedy(m), j.kubectl("get pod %s -o wide", m.pod.Pod.Name))
}

func (j *judgement) outsideRemedy(m *member) []check.Step {
	return append(advise("Read why:", j.serverLog(m)),
		j.offerRejoin(m, "If it lasts")...)
}

func (j *judgement) networkRemedy(m *member) []check.Step {
	port := map[central.Database]string{"nb": "6643", "sb": "6644"}[j.database]
	return advise("Check that TCP port "+port+" is open between the members. The log names the peers that fail:",
		j.serverLog(m))
}

func (j *judgement) laggingRemedy(m *member) []check.Step {
	return advise("Look for a slow disk, a starved CPU (long poll intervals) or a lossy link:", j.serverLog(m))
}

func (j *judgement) labelRemedy(m *member) []check.Step {
	leader := j.realLeader()
	pod := m.pod.Pod.Name
	stillLeads := j.says(leader, "cluster/status", "Role: leader")
	label := check.Kubectl(j.namespace, "label --overwrite pod %s %s=%s", pod, j.database.LeaderLabel(),
		strconv.FormatBool(m == leader))
	return advise("The leader checker in this pod should have set it. Set it now, then read why it did not:",
		[]check.Step{check.Guarded("Not labelled: the leader has changed, or could not be asked.", stillLeads, label)},
		j.kubectl("logs %s -c %s --tail=30", pod, m.pod.Name))
}
