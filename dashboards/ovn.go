package main

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"cozystack-exporter/internal/check"
)

func ovnDashboard() *builder {
	const member = "{{db}} {{member}}"
	const memberFaults = "cozystack_ovn_member_down + cozystack_ovn_member_unreachable + " +
		"cozystack_ovn_member_not_in_cluster + cozystack_ovn_member_disconnected"
	return newDashboard("cozystack-ovn", "Cozystack / OVN",
		"The Raft clusters of OVN's Northbound (nb) and Southbound (sb) databases.").
		WithPanel(stat("Is it healthy?", "The worst that holds for each database.", `max by (db) (
  4 * (cozystack_ovn_split_brain == 1) or 3 + (cozystack_ovn_has_quorum == 0)
  or 2 + (cozystack_ovn_member_storage_ok == 0)
  or clamp_max(cozystack_ovn_member_lag_entries > 1000, 1)
  or clamp_max(`+memberFaults+` + cozystack_ovn_member_leader_label_wrong, 1)
  or cozystack_ovn_server_stale or 1 - cozystack_ovn_link_up or clamp_max(cozystack_ovn_divergence, 1)
)`, "{{db}}").Span(8).Mappings(words(map[string]word{
			"0": {"healthy", good},
			"1": {"degraded", doubt},
			"2": {"STORAGE FAILED", bad},
			"3": {"NO QUORUM", bad},
			"4": {"SPLIT BRAIN", bad},
		}))).
		WithPanel(stat("How many more can I lose?", "Live servers that can be lost with quorum kept.",
			"min by (db) (cozystack_ovn_failure_tolerance)", "{{db}}").Thresholds(colours(step{0, doubt},
			step{1, good}))).
		WithPanel(
			count("Members out", "Members that are down, unreachable, outside the cluster or cut off from the leader.",
				"sum by (db) (max by (db, member) (clamp_max("+memberFaults+", 1)))", "{{db}}", doubt)).
		WithPanel(count("Stale servers", "Voters that belong to no member.",
			"sum by (db) (max by (db, server_id) (cozystack_ovn_server_stale))", "{{db}}", doubt)).
		WithPanel(collectorsStat("ovn|network")).
		WithRow(dashboard.NewRowBuilder("The network beyond Raft")).
		WithPanel(list("Network findings", "What keeps new pods from getting a network, by check.",
			`max by (check, severity) (cozystack_exporter_findings{check=~"`+checksOf("network")+`"}) > 0`).Span(8)).
		WithPanel(
			graph("Active ovn-northd", "Exactly one should be. A gap means that it could not be told.",
				"max(cozystack_ovn_northd_active)", "active").Span(8).Height(7)).
		WithPanel(graph("Subnets in use", "The share of each subnet's addresses that is given out.",
			"max by (subnet, family) (cozystack_subnet_addresses_used / (cozystack_subnet_addresses_used + "+
				"cozystack_subnet_addresses_free))",
			"{{subnet}} {{family}}").Unit("percentunit").Span(8).Height(7)).
		WithRow(dashboard.NewRowBuilder("Leadership")).
		WithPanel(timeline("Leadership over time", "Who led each database, and who gave no answer.",
			"max by (db, member) (cozystack_ovn_member_is_leader or cozystack_ovn_member_up - 1)", member,
			map[string]word{"-1": {"no answer", bad}, "0": {"follower", "blue"}, "1": {"leader", good}}).Span(24)).
		WithPanel(graph("Terms", "Every election raises the term. A member whose term runs away is cut off.",
			"max by (db, member) (cozystack_ovn_member_term)", member)).
		WithPanel(
			graph("Leader changes",
				"A leadership_transfer is routine, before each compaction. A timeout means that a leader went silent.",
				"max by (db, reason) (increase(cozystack_ovn_leader_changes_total[$__rate_interval]))",
				"{{db}} {{reason}}")).
		WithRow(dashboard.NewRowBuilder("Replication")).
		WithPanel(
			graph("Lag", "Entries of the leader's log that a member lacks.",
				"max by (db, member) (cozystack_ovn_member_lag_entries)", member)).
		WithPanel(
			graph(
				"Silence",
				"Time since each leader heard from a server. Heartbeats come every third of the election timer.",
				"max by (db, server_id) (cozystack_ovn_member_last_message_age_seconds and ignoring (server_id) "+
					"cozystack_ovn_member_is_leader == 1)",
				"{{db}} {{server_id}}").Unit("s")).
		WithRow(dashboard.NewRowBuilder("Membership")).
		WithPanel(whoListsWhom("nb")).
		WithPanel(whoListsWhom("sb")).
		WithPanel(list("Members", "The server that each member runs. One database must have one cluster ID.",
			"max by (db, member, node, address, server_id, cluster_id) (cozystack_ovn_member_info)").Span(24))
}

func whoListsWhom(db string) *dashboard.PanelBuilder {
	return instantTable("Who lists whom: "+db, "A row for each member's own Servers list. All rows should be the same.",
		`max by (member, server_id) (cozystack_ovn_member_view{db="`+db+
			`"} + ignoring (member) group_left () cozystack_ovn_server_stale)`).
		WithTransformation(dashboard.DataTransformerConfig{Id: "groupingToMatrix", Options: options{
			"rowField": "member", "columnField": "server_id", "valueField": "Value", "emptyValue": "null",
		}}).
		NoValue("NOT LISTED").Thresholds(colours()).Mappings(
		words(map[string]word{"1": {"listed", good}, "2": {"STALE", bad}})).
		Custom(options{"cellOptions": options{"type": "color-text"}})
}

// checksOf is a pattern for the checks of a collector.
func checksOf(collector string) string {
	var names []string
	for _, d := range check.Catalogue() {
		if d.Collector == collector && d.HasFindings() {
			names = append(names, string(d.Name))
		}
	}
	return strings.Join(names, "|")
}
