package ovn

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/finding"
)

// maxLag is how many entries a follower may be behind.
const maxLag = 1000

// memberCheck returns the cause if its check holds for a member, else "".
type memberCheck struct {
	check  finding.Check
	cause  func(*member) string
	remedy func(*member) []finding.Step
}

func (j *judgement) memberChecks() []memberCheck {
	return []memberCheck{
		{finding.OVNStorageFailed, storageFailure, j.storageRemedy},
		{finding.OVNMemberDown, j.downCause, j.downRemedy},
		{finding.OVNMemberUnreachable, unreachableCause, j.unreachableRemedy},
		{finding.OVNMemberNotInCluster, j.outsideCause, j.outsideRemedy},
		{finding.OVNMemberDisconnected, j.disconnectedCause, j.networkRemedy},
		{finding.OVNFollowerLagging, j.laggingCause, j.laggingRemedy},
		{finding.OVNLeaderLabelWrong, j.wrongLabelCause, j.labelRemedy},
	}
}

func (j *judgement) checkMembers() {
	checks := j.memberChecks()
	for _, m := range j.members {
		result := Member{Name: m.name, Node: m.node, State: m.state, View: m.view, Lag: j.lag(m)}
		if failed := storageFailure(m) != ""; failed || m.storage != "" {
			result.StorageOK = new(!failed)
		}
		for _, c := range checks {
			if cause := c.cause(m); cause != "" {
				result.Checks = append(result.Checks, c.check)
				j.report(c.check, finding.Labels{"member": m.name}, m.name+" "+cause+".", c.remedy(m))
			}
		}
		j.result.Members = append(j.result.Members, result)
	}
}

func storageFailure(m *member) string {
	switch {
	case m.view != nil && m.view.Status == statusFailed:
		return "could not write its log, most often for a full disk, and has stopped taking part"
	case m.storage != "" && m.storage != "ok":
		return fmt.Sprintf("cannot apply committed entries (%.120s), so it serves old data and fails writes", m.storage)
	default:
		return ""
	}
}

func (j *judgement) downCause(m *member) string {
	if m.state != stateDown {
		return ""
	}
	return fmt.Sprintf("does not serve %s: %s", j.database.schema(), m.why)
}

func unreachableCause(m *member) string {
	if m.state != stateUnreachable {
		return ""
	}
	return "could not be asked, so its state is unknown: " + m.why
}

func (j *judgement) outsideCause(m *member) string {
	switch {
	case m.state == stateOutside, m.view != nil && m.view.Status == statusLeft:
		return "runs, but has left the cluster or was kicked from it"
	case m.view != nil && (m.view.Status == statusJoining || m.view.Status == statusLeaving):
		return "is still " + m.view.Status + " the cluster"
	case m.state == stateDown:
		return ""
	}
	for _, c := range j.clusters {
		if i := slices.IndexFunc(c.authority.adding, m.at); i >= 0 {
			return fmt.Sprintf("is not a voter yet: the leader is still at the step %q", c.authority.adding[i].phase)
		}
	}
	c := j.clusterOf(m)
	if c == nil || c.leader == nil {
		return ""
	}
	switch s, seated := c.seatOf(m); {
	case !seated:
		return "takes itself for a member, but the leader does not list it"
	case s.row.phase != "":
		return fmt.Sprintf("is not a settled voter: the leader is at the step %q", s.row.phase)
	default:
		return ""
	}
}

func (j *judgement) disconnectedCause(m *member) string {
	if j.outsideCause(m) != "" || (m.view == nil && !m.unknown()) || (m.view != nil && m.view.Status == statusFailed) {
		return ""
	}
	if m.view != nil && (m.view.Leader == "" || m.view.Status == statusDisconnected) {
		return fmt.Sprintf("knows no leader (%s in term %d), and is connected to %d of the %d other servers",
			m.view.Role, m.view.Term, m.view.connectedPeers(), len(m.view.Servers)-1)
	}
	c := j.clusterOf(m)
	if c == nil || c.leader == nil {
		return ""
	}
	s, seated := c.seatOf(m)
	switch {
	case !seated || c.leader.view.hears(s.row):
		return ""
	case s.row.LastMessage == nil:
		return "does not answer the leader " + c.leader.name
	default:
		return fmt.Sprintf("was last heard by the leader %s %s ago (election timer %s)",
			c.leader.name, s.row.LastMessage.Round(100*time.Millisecond), c.leader.view.ElectionTimer)
	}
}

func (v *View) connectedPeers() (count int) {
	for _, row := range v.Servers {
		if row.Connected && !row.Self {
			count++
		}
	}
	return count
}

// lag prefers the leader's own count, which is taken at one instant. That
// restarts at 0 with each election, when only the member's log can tell.
func (j *judgement) lag(m *member) *uint64 {
	c := j.clusterOf(m)
	if c == nil || c.leader == nil || (m.view == nil && !m.unknown()) {
		return nil
	}
	switch s, seated := c.seatOf(m); {
	case m == c.leader:
		return new(uint64(0))
	case seated && s.row.matchIndex != nil && *s.row.matchIndex > 0:
		return new(difference(c.leader.view.lastIndex, *s.row.matchIndex))
	case seated && m.view != nil:
		return new(difference(c.leader.view.lastIndex, m.view.lastIndex))
	default:
		return nil
	}
}

func (j *judgement) laggingCause(m *member) string {
	if lag := j.lag(m); lag != nil && *lag > maxLag {
		return fmt.Sprintf("is %d entries behind the leader, so its clients read old data", *lag)
	}
	return ""
}

// realLeader is nil unless there is exactly one, and it works.
func (j *judgement) realLeader() *member {
	if len(j.clusters) != 1 || j.result.SplitBrain || j.quorumLost() {
		return nil
	}
	return j.clusters[0].leader
}

func (j *judgement) wrongLabelCause(m *member) string {
	leader, label := j.realLeader(), j.database.leaderLabel()
	service := strings.TrimSuffix(label, "-leader")
	switch {
	case leader == nil || m.labelledLeader == nil || *m.labelledLeader == (m == leader):
		return ""
	case m == leader:
		return fmt.Sprintf("leads, but lacks the label %s=true, so the Service %s does not reach it", label, service)
	default:
		return fmt.Sprintf("has the label %s=true, which the Service %s selects, but the leader is %s", label, service, leader.name)
	}
}
