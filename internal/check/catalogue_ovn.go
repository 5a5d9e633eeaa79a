package check

import "time"

// The checks of the ovn collector.
const (
	OVNSplitBrain         Name = "OVNSplitBrain"
	OVNQuorumLost         Name = "OVNQuorumLost"
	OVNStorageFailed      Name = "OVNStorageFailed"
	OVNStaleServer        Name = "OVNStaleServer"
	OVNMemberDown         Name = "OVNMemberDown"
	OVNMemberUnreachable  Name = "OVNMemberUnreachable"
	OVNMemberNotInCluster Name = "OVNMemberNotInCluster"
	OVNMemberDisconnected Name = "OVNMemberDisconnected"
	OVNLinkDown           Name = "OVNLinkDown"
	OVNViewsDiverge       Name = "OVNViewsDiverge"
	OVNFollowerLagging    Name = "OVNFollowerLagging"
	OVNLeaderLabelWrong   Name = "OVNLeaderLabelWrong"
	OVNNodeNeeded         Name = "OVNNodeNeeded"
	OVNElectionStorm      Name = "OVNElectionStorm"
)

func ovnChecks() []Definition {
	return []Definition{
		{
			Name:      OVNSplitBrain,
			Severity:  Critical,
			Wait:      time.Minute,
			Labels:    "db",
			Gauge:     "cozystack_ovn_split_brain",
			Condition: "== 1",
			Summary:   "An OVN database has split into several.",
			Description: "The members of the <db> database serve different data. " +
				"Restart nothing until you know which side to keep.",
			Subject: "<db>",
		},
		{
			Name: OVNQuorumLost, Severity: Critical, Wait: time.Minute, Labels: "db",
			Gauge: "cozystack_ovn_has_quorum", Condition: "== 0",
			Summary:     "An OVN database has lost quorum.",
			Description: "The <db> database has no leader with a live majority, so no pod or VM can get a network.",
			Subject:     "<db>",
		},
		{
			Name: OVNStorageFailed, Severity: Critical, Wait: time.Minute, Labels: "db member",
			Gauge: "cozystack_ovn_member_storage_ok", Condition: "== 0",
			Summary:     "An OVN database server cannot use its storage.",
			Description: "<member> cannot write or apply the log of the <db> database.",
			Subject:     "<db>/<member>",
		},
		{
			Name:     OVNNodeNeeded,
			Severity: Critical,
			Labels:   "db node",
			Summary:  "An OVN database would lose quorum without a node that was asked about.",
		},
		{
			Name: OVNStaleServer, Severity: Warning, Wait: 5 * time.Minute, Labels: "db server_id address",
			Gauge: "cozystack_ovn_server_stale", Condition: "== 1",
			Summary:     "An OVN cluster counts a server that no longer exists.",
			Description: "Server <server_id> at <address> is a voter of the <db> database, but belongs to no member.",
			Subject:     "<db>/<server_id>",
		},
		{
			Name:      OVNMemberDown,
			Symptom:   true,
			Severity:  Warning,
			Wait:      10 * time.Minute,
			Labels:    "db member",
			Gauge:     "cozystack_ovn_member_down",
			Condition: "== 1",
			Summary:   "An OVN member is down.",
			Description: "<member> has no running pod, or its <db> database does not answer." +
				// The gauge has no label node, so the name is looked up.
				`{{ with printf "cozystack_ovn_member_node{db='%s',member='%s'}" $labels.db ` +
				`$labels.member | query }}` +
				` Its node is {{ . | first | label "member_node" }}.{{ end }}`,
			Subject: "<db>/<member>",
		},
		{
			Name: OVNMemberUnreachable, Symptom: true, Severity: Warning, Wait: 10 * time.Minute, Labels: "db member",
			Gauge: "cozystack_ovn_member_unreachable", Condition: "== 1",
			Summary:     "The state of an OVN member is unknown.",
			Description: "The exporter cannot exec in <member> to ask about the <db> database.",
			Subject:     "<db>/<member>",
		},
		{
			Name: OVNMemberNotInCluster, Severity: Warning, Wait: 10 * time.Minute, Labels: "db member",
			Gauge: "cozystack_ovn_member_not_in_cluster", Condition: "== 1",
			Summary:     "An OVN member runs outside its cluster.",
			Description: "<member> is joining, leaving or has left the <db> database.",
			Subject:     "<db>/<member>",
		},
		{
			Name: OVNMemberDisconnected, Severity: Warning, Wait: 5 * time.Minute, Labels: "db member",
			Gauge: "cozystack_ovn_member_disconnected", Condition: "== 1",
			Summary:     "An OVN member is cut off from its leader.",
			Description: "<member> knows no leader of the <db> database, or the leader does not hear it.",
			Subject:     "<db>/<member>",
		},
		{
			Name: OVNLinkDown, Severity: Warning, Wait: 10 * time.Minute, Labels: "db member peer",
			Gauge: "cozystack_ovn_link_up", Condition: "== 0",
			Summary:     "Two OVN members cannot reach each other.",
			Description: "<member> and <peer> have no Raft connection for the <db> database.",
			Subject:     "<db>/<member>/<peer>",
		},
		{
			Name: OVNViewsDiverge, Severity: Warning, Wait: 10 * time.Minute, Labels: "db aspect",
			Gauge: `cozystack_ovn_divergence{aspect!="cluster_id"}`, Condition: "> 0",
			Summary:     "The members of an OVN cluster disagree.",
			Description: "The members of the <db> database disagree on the <aspect>.",
			Subject:     "<db>/<aspect>",
		},
		{
			Name: OVNFollowerLagging, Severity: Warning, Wait: 10 * time.Minute, Labels: "db member",
			Gauge: "cozystack_ovn_member_lag_entries", Condition: "> 1000",
			Summary:     "An OVN follower is far behind.",
			Description: "<member> is {{ $value }} entries behind the leader of the <db> database.",
			Subject:     "<db>/<member>",
		},
		{
			Name:      OVNLeaderLabelWrong,
			Severity:  Warning,
			Wait:      5 * time.Minute,
			Labels:    "db member",
			Gauge:     "cozystack_ovn_member_leader_label_wrong",
			Condition: "== 1",
			Summary:   "An OVN leader label is wrong.",
			Description: "The label ovn-<db>-leader of <member> disagrees with the real leader, " +
				"so the Service ovn-<db> misleads its clients.",
			Subject: "<db>/<member>",
		},
		{
			Name: OVNElectionStorm, Severity: Warning, Wait: 5 * time.Minute,
			Query: `max without (REPLICA, reason) (
  increase(cozystack_ovn_leader_changes_total{reason="timeout"}[15m])
) >= 5`,
			Summary:     "An OVN database keeps losing its leader.",
			Description: "The <db> database has had five or more elections after a timeout within 15 minutes.",
			Subject:     "<db>",
		},
	}
}
