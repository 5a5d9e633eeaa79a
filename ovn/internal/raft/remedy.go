package raft

import (
	"slices"
	"strconv"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
)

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
	table := map[central.Database]string{"nb": "Logical_Switch_Port", "sb": "Port_Binding"}[j.database]
	sides := j.standalones()
	for _, c := range j.clusters {
		sides = append(sides, c.members[0])
	}
	for _, m := range sides {
		// Counted inside the pod, so that one that cannot be asked prints no number at all.
		count := m.pod.Test(`rows=$(ovsdb-client --timeout=20 dump %s %s %s _uuid) && echo "$(echo "$rows" | grep `+
			`-cE "^[0-9a-f]{8}-") ports"`,
			j.database.Socket(), j.database.Schema(), table)
		steps = append(steps, j.on(m, count)...)
	}
	return append(steps, advise("Then make the other side join it afresh: see the runbook OVNSplitBrain.")...)
}

func (j *judgement) storageRemedy(m *member) []check.Step {
	return append(
		advise("Check the disk, and read the error:", j.on(m, m.pod.Run("df -h /etc/ovn")), j.serverLog(m)),
		advise("If it survives a restart, replace the database of this member: see the runbook OVNStorageFailed.")...)
}

func (j *judgement) downRemedy(m *member) []check.Step {
	switch {
	case j.fromFiles():
		return advise("See why it stopped:", j.serverLog(m))
	case m.pod.Name == "":
		return advise("See why no pod runs for "+m.name+":", j.kubectl("get events --sort-by=.lastTimestamp"),
			j.kubectl("get nodes -o wide"))
	case m.nodeLost:
		return advise("Bring the node back; the member then rejoins by itself. Do not kick it.",
			[]check.Step{check.Command("kubectl describe node %s", m.pod.Node)})
	case !m.Frozen:
		return advise("See why it stopped:", j.kubectl("describe pod %s", m.pod.Pod.Name), j.serverLog(m))
	}
	guards, neededBy := j.restartGuards(m.pod)
	if neededBy != "" {
		return advise(
			"WARNING: do not restart this pod: "+neededBy.Schema()+
				" cannot spare it. Look for a stalled disk or a starved CPU:", j.serverLog(m))
	}
	return m.pod.Restart(guards...)
}

func (j *judgement) unreachableRemedy(m *member) []check.Step {
	return advise("The path through the API server and the kubelet failed. Try it yourself, and check the node:",
		j.statusRemedy(m), j.kubectl("get pod %s -o wide", m.pod.Pod.Name))
}

func (j *judgement) outsideRemedy(m *member) []check.Step {
	return append(advise("Read why:", j.serverLog(m)),
		advise("If it lasts, make it join afresh: see the runbook OVNMemberNotInCluster.")...)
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
	stillLeads := leader.pod.Test(`ovn-appctl -T 5 -t %s cluster/status %s | grep -qx "Role: leader"`,
		j.database.ControlSocket(), j.database.Schema())
	label := check.Kubectl(j.namespace, "label --overwrite pod %s %s=%s", pod, j.database.LeaderLabel(),
		strconv.FormatBool(m == leader))
	return advise("The leader checker in this pod should have set it. Set it now, then read why it did not:",
		[]check.Step{check.Guarded("Not labelled: the leader has changed, or could not be asked.", stillLeads, label)},
		j.kubectl("logs %s -c %s --tail=30", pod, m.pod.Name))
}
