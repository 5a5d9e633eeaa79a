package collector

import (
	"context"
	"fmt"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/ui/report"
	"cozystack-exporter/ovn"
)

type ovnMetrics struct {
	leaders, quorum, tolerance, splitBrain, standalone, divergence, leaderChanges, stale, link *metric
	up, info, view, status, namedLeader, isLeader, term, commit, lag                           *metric
	logEntries, timer, lastMessage, storage, okToStop                                          *metric
	checks                                                                                     map[check.Name]*metric
}

func newOVNMetrics(c *catalog) ovnMetrics {
	const p, member = "cozystack_ovn_", "db member"
	return ovnMetrics{
		leaders:       c.gauge(p+"leaders", "db", "Members that act as leader."),
		quorum:        c.gauge(p+"has_quorum", "db", "1 if a leader has a live majority of the listed servers, dead ones included. A standalone database that answers has."),
		tolerance:     c.gauge(p+"failure_tolerance", "db", "Further live servers that can be lost with quorum kept."),
		splitBrain:    c.gauge(p+"split_brain", "db", "1 if there are several cluster IDs, two leaders in one term, or a standalone database beside another."),
		standalone:    c.gauge(p+"standalone", "db", "1 if the database runs without Raft."),
		divergence:    c.gauge(p+"divergence", "db aspect", "Distinct opinions, less one, on cluster_id, or within one cluster ID on leader, term or membership."),
		leaderChanges: c.counter(p+"leader_changes_total", "db reason", "Elections seen, by reason: timeout, leadership_transfer (routine) or unknown. At most one counts per round."),
		stale:         c.gauge(p+"server_stale", "db server_id address", "1 if the listed server provably belongs to no member, 0 for every other listed server."),
		link:          c.gauge(p+"link_up", member+" peer", "1 if two members that both follow or lead have a Raft connection in either direction."),

		up:          c.gauge(p+"member_up", member, "1 if the member gave a view, or answered as a standalone database."),
		info:        c.gauge(p+"member_info", member+" node address cluster_id server_id", "1 for each member that gave a view."),
		view:        c.gauge(p+"member_view", member+" server_id address", "1 for each row of the member's own Servers list."),
		status:      c.gauge(p+"member_status", member+" status", "1 for the member's Raft status: member, joining, leaving, left, failed, disconnected or other."),
		namedLeader: c.gauge(p+"member_leader_info", member+" leader_id", "1 for the server that the member names as leader; leader_id is empty if it knows none."),
		isLeader:    c.gauge(p+"member_is_leader", member, "1 if the member acts as leader."),
		term:        c.gauge(p+"member_term", member, "The member's Raft term."),
		commit:      c.gauge(p+"member_commit_index", member, "The last log index that the member knows to be committed."),
		lag:         c.gauge(p+"member_lag_entries", member, "Entries of the leader's log that the member lacks."),
		logEntries:  c.gauge(p+"member_log_entries", member, "Entries in the member's log since its last compaction."),
		timer:       c.gauge(p+"member_election_timer_seconds", member, "The member's election timer."),
		lastMessage: c.gauge(p+"member_last_message_age_seconds", member+" server_id", "Time since the member heard from the server; only between a leader and a follower."),
		storage:     c.gauge(p+"member_storage_ok", member, "0 if the storage status is not ok or the Raft status is failed. A good status is read again after 20 s."),
		okToStop:    c.gauge(p+"member_ok_to_stop", member+" node", "1 if the database keeps quorum without the member. Stale servers and members that are down count against it."),

		checks: map[check.Name]*metric{
			check.OVNMemberDown:         c.gauge(p+"member_down", member, "1 if the member has no running pod, or its database refuses or times out."),
			check.OVNMemberUnreachable:  c.gauge(p+"member_unreachable", member, "1 if exec failed, so that the member's state is unknown."),
			check.OVNMemberNotInCluster: c.gauge(p+"member_not_in_cluster", member, "1 if the member is joining, being added, leaving, has left or was kicked."),
			check.OVNMemberDisconnected: c.gauge(p+"member_disconnected", member, "1 if a running member knows no leader, or the leader does not hear it."),
			check.OVNLeaderLabelWrong:   c.gauge(p+"member_leader_label_wrong", member, "1 if the pod's leader label disagrees with the real leader."),
		},
	}
}

func declareOVN(c *catalog) starter {
	m := newOVNMetrics(c)
	return func(ctx context.Context, hub *kube.Hub, config Config) schedule {
		if config.Files != nil {
			return every(time.Hour, func(context.Context) (*ovn.Verdict, error) { return ovn.JudgeTexts(config.Files.StatusTexts()) }, m.present)
		}
		source := ovn.NewSource(ctx, hub, config.OVN)
		source.AskWithout(config.WithoutNodes)
		return every(config.OVNInterval, source.Read, m.present)
	}
}

func (m ovnMetrics) present(v *ovn.Verdict) *outcome {
	views, members := 0, 0
	for _, db := range v.Databases {
		for _, member := range db.Members {
			if members++; member.Up() {
				views++
			}
		}
	}
	o := &outcome{findings: v.Findings, notes: v.Notes, summary: fmt.Sprintf("%d of %d database servers gave their status", views, members)}
	o.describe = func(r *report.Report) { r.OVN, r.Databases = v.Databases, ovn.Tables(v.Databases) }
	o.metrics = func(s *samples) {
		for _, db := range v.Databases {
			m.presentDatabase(s, db)
			for _, member := range db.Members {
				m.presentMember(s, db.Name, member)
			}
		}
	}
	return o
}

func (m ovnMetrics) presentDatabase(s *samples, db ovn.Database) {
	s.add(m.leaders, float64(db.Leaders), db.Name)
	s.flagIfKnown(m.quorum, db.HasQuorum, db.Name)
	addIfKnown(s, m.tolerance, db.FailureTolerance, db.Name)
	s.flag(m.splitBrain, db.SplitBrain, db.Name)
	s.flag(m.standalone, db.Standalone, db.Name)
	for aspect, extra := range db.Divergence {
		s.add(m.divergence, float64(extra), db.Name, aspect)
	}
	for reason, count := range db.LeaderChanges {
		s.add(m.leaderChanges, float64(count), db.Name, reason)
	}
	for _, server := range db.Servers {
		s.flag(m.stale, server.Stale, db.Name, server.ID, server.Address)
	}
	for _, link := range db.Links {
		s.flag(m.link, link.Up, db.Name, link.Member, link.Peer)
	}
}

func (m ovnMetrics) presentMember(s *samples, db string, member ovn.Member) {
	for check, metric := range m.checks {
		if member.Observed() || member.Has(check) {
			s.flag(metric, member.Has(check), db, member.Name)
		}
	}
	if member.Observed() {
		s.flag(m.up, member.Up(), db, member.Name)
	}
	addIfKnown(s, m.lag, member.Lag, db, member.Name)
	s.flagIfKnown(m.storage, member.StorageOK, db, member.Name)
	s.flagIfKnown(m.okToStop, member.OKToStop, db, member.Name, member.Node)
	if member.View != nil {
		m.presentView(s, db, member)
	}
}

func (m ovnMetrics) presentView(s *samples, db string, member ovn.Member) {
	name, v := member.Name, member.View
	s.add(m.info, 1, db, name, member.Node, v.Address, v.ClusterID, v.ServerID)
	s.add(m.status, 1, db, name, v.Status)
	s.add(m.namedLeader, 1, db, name, v.Leader)
	s.flag(m.isLeader, v.Leads(), db, name)
	s.add(m.term, float64(v.Term), db, name)
	s.add(m.commit, float64(v.CommitIndex), db, name)
	s.add(m.logEntries, float64(v.LogEntries), db, name)
	s.add(m.timer, v.ElectionTimer.Seconds(), db, name)
	for _, row := range v.Servers {
		s.add(m.view, 1, db, name, row.ID, row.Address)
		if row.LastMessage != nil && (v.Leads() || row.ID == v.Leader) {
			s.add(m.lastMessage, row.LastMessage.Seconds(), db, name, row.ID)
		}
	}
}
