package ovn

import (
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/ovn/internal/raft"
)

var metrics metric.Set

var (
	leadersMetric = metrics.Gauge("cozystack_ovn_leaders", "db",
		"Members that act as leader.")
	quorumMetric = metrics.Gauge("cozystack_ovn_has_quorum", "db",
		"1 if a leader has a live majority of the listed servers, dead ones included. "+
			"A standalone database that answers has.")
	toleranceMetric = metrics.Gauge("cozystack_ovn_failure_tolerance", "db",
		"Further live servers that can be lost with quorum kept.")
	splitBrainMetric = metrics.Gauge("cozystack_ovn_split_brain", "db",
		"1 if there are several cluster IDs, two leaders in one term, or a standalone database beside another.")
	standaloneMetric = metrics.Gauge("cozystack_ovn_standalone", "db",
		"1 if the database runs without Raft.")
	divergenceMetric = metrics.Gauge("cozystack_ovn_divergence", "db aspect",
		"Distinct opinions, less one, on cluster_id, or within one cluster ID on leader, term or membership.")
	leaderChangesMetric = metrics.Counter("cozystack_ovn_leader_changes_total", "db reason",
		"Elections seen, by reason: timeout, leadership_transfer (routine) or unknown. At most one counts per round.")
	staleMetric = metrics.Gauge("cozystack_ovn_server_stale", "db server_id address",
		"1 if the listed server provably belongs to no member, 0 for every other listed server.")
	linkMetric = metrics.Gauge("cozystack_ovn_link_up", "db member peer",
		"1 if two members that both follow or lead have a Raft connection in either direction.")
	upMetric = metrics.Gauge("cozystack_ovn_member_up", "db member",
		"1 if the member gave a view, or answered as a standalone database.")
	infoMetric = metrics.Gauge("cozystack_ovn_member_info", "db member node address cluster_id server_id",
		"1 for each member that gave a view.")
	nodeMetric = metrics.Gauge("cozystack_ovn_member_node", "db member member_node",
		"1 for each member whose node is known, also while it is down.")
	viewMetric = metrics.Gauge("cozystack_ovn_member_view", "db member server_id address",
		"1 for each row of the member's own Servers list.")
	statusMetric = metrics.Gauge("cozystack_ovn_member_status", "db member status",
		"1 for the member's Raft status: member, joining, leaving, left, failed, disconnected or other.")
	namedLeaderMetric = metrics.Gauge("cozystack_ovn_member_leader_info", "db member leader_id",
		"1 for the server that the member names as leader; leader_id is empty if it knows none.")
	isLeaderMetric = metrics.Gauge("cozystack_ovn_member_is_leader", "db member",
		"1 if the member acts as leader.")
	termMetric = metrics.Gauge("cozystack_ovn_member_term", "db member",
		"The member's Raft term.")
	commitMetric = metrics.Gauge("cozystack_ovn_member_commit_index", "db member",
		"The last log index that the member knows to be committed.")
	lagMetric = metrics.Gauge("cozystack_ovn_member_lag_entries", "db member",
		"Entries of the leader's log that the member lacks.")
	logEntriesMetric = metrics.Gauge("cozystack_ovn_member_log_entries", "db member",
		"Entries in the member's log since its last compaction.")
	timerMetric = metrics.Gauge("cozystack_ovn_member_election_timer_seconds", "db member",
		"The member's election timer.")
	lastMessageMetric = metrics.Gauge("cozystack_ovn_member_last_message_age_seconds", "db member server_id",
		"Time since the member heard from the server; only between a leader and a follower.")
	storageMetric = metrics.Gauge("cozystack_ovn_member_storage_ok", "db member",
		"0 if the storage status is not ok or the Raft status is failed. A good status is read again after 20 s.")
	okToStopMetric = metrics.Gauge("cozystack_ovn_member_ok_to_stop", "db member node",
		"1 if the database keeps quorum without the member. Stale servers and members that are down count against it.")
)

// memberCheckMetrics are no mere mirrors of findings: they are 0 for a member that is seen to be well.
var memberCheckMetrics = map[check.Name]*metric.Metric{
	check.OVNMemberDown: metrics.Gauge("cozystack_ovn_member_down", "db member",
		"1 if the member has no running pod, or its database refuses or times out."),
	check.OVNMemberUnreachable: metrics.Gauge("cozystack_ovn_member_unreachable", "db member",
		"1 if exec failed, so that the member's state is unknown."),
	check.OVNMemberNotInCluster: metrics.Gauge("cozystack_ovn_member_not_in_cluster", "db member",
		"1 if the member is joining, being added, leaving, has left or was kicked."),
	check.OVNMemberDisconnected: metrics.Gauge("cozystack_ovn_member_disconnected", "db member",
		"1 if a running member knows no leader, or the leader does not hear it."),
	check.OVNLeaderLabelWrong: metrics.Gauge("cozystack_ovn_member_leader_label_wrong", "db member",
		"1 if the pod's leader label disagrees with the real leader."),
}

func sample(s metric.Samples, databases []raft.Database) {
	for _, db := range databases {
		sampleDatabase(s, db)
		for _, member := range db.Members {
			sampleMember(s, db.Name, member)
		}
	}
}

func sampleDatabase(s metric.Samples, db raft.Database) {
	s.Add(leadersMetric, float64(db.Leaders), db.Name)
	s.FlagIfKnown(quorumMetric, db.HasQuorum, db.Name)
	metric.AddIfKnown(s, toleranceMetric, db.FailureTolerance, db.Name)
	s.Flag(splitBrainMetric, db.SplitBrain, db.Name)
	s.Flag(standaloneMetric, db.Standalone, db.Name)
	for aspect, extra := range db.Divergence {
		s.Add(divergenceMetric, float64(extra), db.Name, aspect)
	}
	for reason, count := range db.LeaderChanges {
		s.Add(leaderChangesMetric, float64(count), db.Name, reason)
	}
	for _, server := range db.Servers {
		s.Flag(staleMetric, server.Stale, db.Name, server.ID, server.Address)
	}
	for _, link := range db.Links {
		s.Flag(linkMetric, link.Up, db.Name, link.Member, link.Peer)
	}
}

func sampleMember(s metric.Samples, db string, member raft.Member) {
	for name, gauge := range memberCheckMetrics {
		if member.Observed() || member.Has(name) {
			s.Flag(gauge, member.Has(name), db, member.Name)
		}
	}
	if member.Observed() {
		s.Flag(upMetric, member.Up(), db, member.Name)
	}
	metric.AddIfKnown(s, lagMetric, member.Lag, db, member.Name)
	s.FlagIfKnown(storageMetric, member.StorageOK, db, member.Name)
	s.FlagIfKnown(okToStopMetric, member.OKToStop, db, member.Name, member.Node)
	if member.Node != "" {
		s.Add(nodeMetric, 1, db, member.Name, member.Node)
	}
	if member.View != nil {
		sampleView(s, db, member)
	}
}

func sampleView(s metric.Samples, db string, member raft.Member) {
	name, v := member.Name, member.View
	s.Add(infoMetric, 1, db, name, member.Node, v.Address, v.ClusterID, v.ServerID)
	s.Add(statusMetric, 1, db, name, v.Status)
	s.Add(namedLeaderMetric, 1, db, name, v.Leader)
	s.Flag(isLeaderMetric, v.Leads(), db, name)
	s.Add(termMetric, float64(v.Term), db, name)
	s.Add(commitMetric, float64(v.CommitIndex), db, name)
	s.Add(logEntriesMetric, float64(v.LogEntries), db, name)
	s.Add(timerMetric, v.ElectionTimer.Seconds(), db, name)
	for _, row := range v.Servers {
		s.Add(viewMetric, 1, db, name, row.ID, row.Address)
		if row.LastMessage != nil && (v.Leads() || row.ID == v.Leader) {
			s.Add(lastMessageMetric, row.LastMessage.Seconds(), db, name, row.ID)
		}
	}
}
