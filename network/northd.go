package network

import (
	"slices"
	"time"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
)

const northdTarget = "ovn-northd"

func (s *snapshot) withNorthd(states ...string) []*member {
	return slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool {
		return !slices.Contains(states, m.northd)
	})
}

func names(members []*member) string {
	var list []string
	for _, m := range members {
		list = append(list, m.Pod.Name)
	}
	return check.List(list)
}

func (j *judgement) judgeNorthd(s *snapshot) {
	if !s.expectsMembers {
		return
	}
	if s.source(central.SB) == nil {
		j.LeaveOut("northd", "SB has no single cluster with quorum, or none that answers")
		return
	}
	holders := s.withNorthd(active)
	quiet := s.withNorthd(silent)
	unseen := s.withNorthd(unknown, unreadable)
	// A standby that is connected would have taken a lock that nobody holds.
	lockHeld := slices.ContainsFunc(s.withNorthd(standby), func(m *member) bool { return m.linked[central.SB] })
	j.activeNorthd = new(len(holders))
	switch {
	case len(holders) > 0:
		j.judgeHolder(s, holders[0])
	case len(unseen) > 0:
		j.activeNorthd = nil
		j.LeaveOut("northd", "none that answers is active, and "+names(unseen)+" cannot be asked")
		j.judgePorts(s, logOf(s.members[0]))
	case len(quiet) > 0:
		j.stalled(
			"No ovn-northd is active, and the one in "+names(quiet)+
				" does not answer, so it is taken to hold the lock.", takeoverPatience,
			append(
				[]check.Step{check.Advice("SB drops a silent client within two minutes, " +
					"and a standby then takes over. If that does not happen:")}, s.ifSpare(quiet, killNorthd)...))
	case lockHeld:
		j.stalled(
			"No ovn-northd is active, yet none that stands by gets the lock: SB keeps it for a client that has gone.",
			reconnectPatience,
			append([]check.Step{check.Advice("SB drops a silent client within two minutes. " +
				"If it does not, look for an ovn-northd outside these pods.")}, logOf(s.members[0])...))
	default:
		j.judgeWithoutHolder(s)
	}
}

const northdImpact = " No change to the network takes effect, so no new pod or VM gets one."

func (j *judgement) stalled(detail string, patience time.Duration, remedy []check.Step, keys ...string) {
	j.addCandidate(check.New(check.OVNNorthdStalled, nil, detail+northdImpact, remedy...), patience, keys...)
}

func (j *judgement) judgeHolder(s *snapshot, holder *member) {
	switch {
	case s.source(central.NB) == nil:
		j.LeaveOut("ports", "NB has no single cluster with quorum, or none that answers")
	case !holder.linked[central.NB]:
		j.stalled("The ovn-northd in "+holder.Pod.Name+" holds the lock, but is cut off from NB (TCP port 6641).",
			reconnectPatience, s.handOver(holder))
	default:
		j.judgePorts(s, s.handOver(holder))
	}
}

// judgePorts needs the same name to last: under steady writes some port is always on its way.
func (j *judgement) judgePorts(s *snapshot, remedy []check.Step) {
	if len(s.unseenPorts) > 0 {
		j.stalled("Ports that are in NB do not reach SB: "+check.List(s.unseenPorts)+".", reconnectPatience, remedy,
			s.unseenPorts...)
	}
}

func (j *judgement) judgeWithoutHolder(s *snapshot) {
	var states []string
	for _, m := range s.members {
		state := m.northd
		if state == standby {
			state = "cut off from SB"
		}
		states = append(states, m.Pod.Name+" "+state)
	}
	patience := momentPatience
	remedy := append(logOf(s.members[0]), s.ifSpare(s.withNorthd(dead), restartPod)...)
	if cut := s.withNorthd(standby); len(cut) > 0 {
		patience = reconnectPatience
		remedy = append([]check.Step{check.Advice("Check that TCP port 6642 of the SB leader can be reached.")},
			logOf(cut[0])...)
	}
	if resting := s.withNorthd(paused); len(resting) > 0 {
		remedy = resume(resting[0])
	}
	j.addCandidate(check.New(check.OVNNorthdDown, nil, "No ovn-northd is active: "+check.List(states)+"."+northdImpact,
		remedy...), patience)
}

func logOf(m *member) []check.Step {
	return []check.Step{check.Advice("Read its log:"), m.Run("tail -n 30 /var/log/ovn/ovn-northd.log")}
}

// handOver is of use only if a standby can do better.
func (s *snapshot) handOver(holder *member) []check.Step {
	fit := func(m *member) bool { return m.linked[central.NB] && m.linked[central.SB] }
	standbys := s.withNorthd(standby)
	i := slices.IndexFunc(standbys, fit)
	if i < 0 {
		return logOf(holder)
	}
	return check.Steps("This pauses it until a standby has taken over, and stops no database:",
		check.Guarded("Not paused: it is no longer active, no standby is connected, or that could not be checked.",
			check.Prints(askNorthd(standbys[i], "nb-connection-status"), "connected"),
			check.Prints(askNorthd(holder, "status"), "Status: active"),
			holder.Test(`ctl="ovn-appctl -T 5 -t ovn-northd"; $ctl pause; sleep 8; $ctl resume`)))
}

func askNorthd(m *member, command string) check.Step {
	return m.Run("ovn-appctl -T 5 -t %s %s", northdTarget, command)
}

func resume(m *member) []check.Step {
	return check.Steps("Unless someone is at work on it, resume it:",
		check.Guarded("Not resumed: it is no longer paused, or could not be asked.",
			check.Prints(askNorthd(m, "status"), "Status: paused"), askNorthd(m, "resume")))
}

func restartPod(m *member, guards []check.Step) []check.Step {
	return m.Restart(append([]check.Step{m.NorthdSilent()}, guards...)...)
}

// killNorthd needs the guards of a restart, which the liveness probe then makes.
// Only a timeout shows that the process in the pidfile is still ovn-northd.
func killNorthd(m *member, guards []check.Step) []check.Step {
	kill := m.Test(`ovn-appctl -T 5 -t ovn-northd version >/dev/null 2>&1; ` +
		`[ $? = 142 ] && kill -KILL "$(cat /var/run/ovn/ovn-northd.pid)"`)
	return []check.Step{
		check.Advice("This kills it, which frees the lock at once, if it is still silent and both databases "+
			"can spare %s. Kubernetes then restarts that container.", m.Pod.Name),
		check.Guarded("Not killed: it is no longer needed, no longer safe, or could not be checked.",
			append(guards, kill)...),
	}
}

// ifSpare gives the remedy for a pod that both databases can spare, a follower if there is one.
func (s *snapshot) ifSpare(
	candidates []*member, remedy func(m *member, guards []check.Step) []check.Step,
) []check.Step {
	leads := func(m *member) bool { return m.servers[central.NB].Leader || m.servers[central.SB].Leader }
	for _, m := range slices.Concat(slices.DeleteFunc(slices.Clone(candidates), leads), candidates) {
		nb := s.majorityWithout(m, central.NB)
		sb := s.majorityWithout(m, central.SB)
		if len(nb) > 0 && len(sb) > 0 {
			return remedy(m, slices.Concat(nb, sb))
		}
	}
	return []check.Step{
		check.Advice(
			"WARNING: restart no ovn-central pod: a database cannot spare it. Clear the other OVN findings first.")}
}

// majorityWithout returns the steps that show a majority without one member, or none if there is no such majority.
func (s *snapshot) majorityWithout(without *member, db central.Database) (steps []check.Step) {
	others := slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool {
		return m == without || !m.servers[db].Connected
	})
	listed := 0
	for _, m := range others {
		own := m.servers[db]
		// To elect a new leader, the others need their links to each other too.
		if own.listed == 0 || (without.servers[db].Leader && own.dialledIn < len(others)) {
			return nil
		}
		listed = max(listed, own.listed)
		steps = append(steps, m.Connected(db))
	}
	if 2*len(others) <= listed {
		return nil
	}
	return steps
}
