package raft

import (
	"fmt"
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/ovn/internal/status"
)

// maxLag is how many entries a follower may be behind.
const maxLag = 1000

// memberCheck returns the cause if its check holds for a member, else "".
type memberCheck struct {
	name   check.Name
	cause  func(*member) string
	remedy func(*member) []check.Step
}

func (j *judgement) memberChecks() []memberCheck {
	return []memberCheck{
		{check.OVNStorageFailed, storageFailure, j.storageRemedy},
		{check.OVNMemberDown, j.downCause, j.downRemedy},
		{check.OVNMemberUnreachable, unreachableCause, j.unreachableRemedy},
		{check.OVNMemberNotInCluster, j.outsideCause, j.outsideRemedy},
		{check.OVNMemberDisconnected, j.disconnectedCause, j.disconnectedRemedy},
		{check.OVNFollowerLagging, j.laggingCause, j.laggingRemedy},
		{check.OVNLeaderLabelWrong, j.wrongLabelCause, j.labelRemedy},
	}
}

func (j *judgement) checkMembers() {
	checks := j.memberChecks()
	for _, m := range j.members {
		node := m.node()
		result := Member{Name: m.name, Node: node, State: m.State, View: m.View, Lag: j.lag(m)}
		result.OKToStop = j.survivesWithout(func(other *member) bool { return other == m })
		j.checkStorageWasRead(m)
		if failed := storageFailure(m) != ""; failed || m.Storage != "" {
			result.StorageOK = new(!failed)
		}
		for _, c := range checks {
			if cause := c.cause(m); cause != "" {
				result.Checks = append(result.Checks, c.name)
				f := j.report(c.name, check.Labels{"member": m.name}, m.name+" "+cause+".", c.remedy(m))
				j.link(f, m.name, node)
			}
		}
		j.result.Members = append(j.result.Members, result)
	}
}

// link lets a dead node explain a member, and a member that is down the crashes of its pod.
func (j *judgement) link(f *check.Finding, pod, node string) {
	if f.Check == check.OVNMemberDown || f.Check == check.OVNMemberUnreachable {
		f.Needs = []check.Thing{check.Node(node)}
	}
	if f.Check != check.OVNMemberUnreachable {
		f.About = []check.Thing{check.Object("Pod", j.namespace, pod)}
	}
}

func (j *judgement) checkStorageWasRead(m *member) {
	if m.StorageUnread != "" {
		j.findings = append(j.findings, check.NotJudged("ovn", string(j.database)+"/"+m.name, "query_failed",
			fmt.Sprintf("%s gives its Raft status, but not its storage status, so damaged data would go unseen: %s.",
				m.name, m.StorageUnread),
			j.on(m, j.appctl(m, storageQuery))...))
	}
}

func storageFailure(m *member) string {
	switch {
	case m.View != nil && m.View.Status == status.Failed:
		return "could not write its log, most often for a full disk, and has stopped taking part"
	case m.Storage != "" && m.Storage != "ok":
		return fmt.Sprintf("cannot apply committed entries (%.120s), so it serves old data and fails writes", m.Storage)
	default:
		return ""
	}
}

func (j *judgement) downCause(m *member) string {
	if m.State != status.StateDown {
		return ""
	}
	return fmt.Sprintf("does not serve %s: %s", j.database.Schema(), m.Why)
}

func unreachableCause(m *member) string {
	if m.State != status.StateUnreachable {
		return ""
	}
	return "could not be asked, so its state is unknown: " + m.Why
}

func (j *judgement) outsideCause(m *member) string {
	switch {
	case m.State == status.StateOutside, m.View != nil && m.View.Status == status.Left:
		return "runs, but has left the cluster or was kicked from it"
	case m.View != nil && (m.View.Status == status.Joining || m.View.Status == status.Leaving):
		return "is still " + m.View.Status + " the cluster"
	case m.State == status.StateDown:
		return ""
	}
	for _, c := range j.clusters {
		if i := slices.IndexFunc(c.authority.Adding, m.at); i >= 0 {
			return fmt.Sprintf("is not a voter yet: the leader is still at the step %q", c.authority.Adding[i].Phase)
		}
	}
	c := j.clusterOf(m)
	if c == nil || c.leader == nil {
		return ""
	}
	switch s, listed := c.voterOf(m); {
	case !listed:
		return "takes itself for a member, but the leader does not list it"
	case s.row.Phase != "":
		return fmt.Sprintf("is not a full voter: the leader is at the step %q", s.row.Phase)
	default:
		return ""
	}
}

func (j *judgement) disconnectedCause(m *member) string {
	if j.outsideCause(m) != "" || (m.View == nil && !m.unknown()) || (m.View != nil && m.View.Status == status.Failed) {
		return ""
	}
	if m.View != nil && (m.View.Leader == "" || m.View.Status == status.Disconnected) {
		return fmt.Sprintf("knows no leader (%s in term %d), and is connected to %d of the %d other servers",
			m.View.Role, m.View.Term, m.View.ConnectedPeers(), len(m.View.Servers)-1)
	}
	c := j.clusterOf(m)
	if c == nil || c.leader == nil {
		return ""
	}
	s, listed := c.voterOf(m)
	switch {
	case !listed || c.leader.View.Hears(s.row):
		return ""
	case s.row.LastMessage == nil:
		return "does not answer the leader " + c.leader.name
	default:
		return fmt.Sprintf("was last heard by the leader %s %s ago (election timer %s)",
			c.leader.name, s.row.LastMessage.Round(100*time.Millisecond), c.leader.View.ElectionTimer)
	}
}

// lag prefers the leader's own count, which is taken at one instant. That
// restarts at 0 with each election, when only the member's log can tell.
func (j *judgement) lag(m *member) *uint64 {
	c := j.clusterOf(m)
	if c == nil || c.leader == nil || (m.View == nil && !m.unknown()) {
		return nil
	}
	switch s, listed := c.voterOf(m); {
	case m == c.leader:
		return new(uint64(0))
	case listed && s.row.MatchIndex != nil && *s.row.MatchIndex > 0:
		return new(status.Difference(c.leader.View.LastIndex, *s.row.MatchIndex))
	case listed && m.View != nil:
		return new(status.Difference(c.leader.View.LastIndex, m.View.LastIndex))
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
	leader := j.realLeader()
	label := j.database.LeaderLabel()
	service := "ovn-" + string(j.database)
	switch {
	case leader == nil || m.labelledLeader == nil || (m.nodeLost && m.State == status.StateDown) ||
		*m.labelledLeader == (m == leader):
		return ""
	case m == leader:
		return fmt.Sprintf("leads, but lacks the label %s=true, so the Service %s does not reach it", label, service)
	default:
		return fmt.Sprintf("has the label %s=true, which the Service %s selects, but the leader is %s", label, service,
			leader.name)
	}
}
