package main

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// zeroIfSeeing turns no series into 0, but only while the collector works.
func zeroIfSeeing(expression, collector string) string {
	selector := `{collector="` + collector + `"}`
	return expression + " or 0 * max(cozystack_exporter_collector_success" + selector +
		" * cozystack_exporter_collector_present" + selector + " == 1)"
}

// problems joins the faults that several metrics report, each named in the label "problem".
func problems(labels string, nameAndExpression ...string) string {
	var parts []string
	for i := 0; i < len(nameAndExpression); i += 2 {
		parts = append(parts, `label_replace(`+nameAndExpression[i+1]+`, "problem", "`+nameAndExpression[i]+
			`", "", "")`)
	}
	return "max by (problem, " + labels + ") (\n  " + strings.Join(parts, "\n  or ") + "\n)"
}

func upgradesDashboard() *builder {
	const pool = "release_namespace, kubernetes_cluster, node_group"
	blockedPools := "max by (" + pool +
		`, state, reason) (cozystack_nodegroup_state{state!~"adopted|pending|provisioning|absent|deleting"})`
	stuckReleases := problems("release_namespace, release, cause", "deadlock", "cozystack_helmrelease_deadlock",
		"dependency missing", "cozystack_helmrelease_dependency_missing", "needs action",
		"cozystack_helmrelease_needs_action", "stuck", "cozystack_helmrelease_stuck")
	dataAtRisk := problems(pool, "workers at risk", "cozystack_nodegroup_at_risk", "SeaweedFS database at risk",
		"cozystack_seaweedfs_database_at_risk")

	return newDashboard("cozystack-upgrades", "Cozystack / Tenants and upgrades",
		"Tenant drift, the adoption of nodeGroups, and what blocks an upgrade.").
		WithPanel(
			count("At risk of deletion",
				"Worker pools and SeaweedFS databases that Helm could prune. Act before any upgrade.",
				zeroIfSeeing("sum("+dataAtRisk+")", "migration"), "", bad)).
		WithPanel(
			count("Pools that need you",
				"Pools that the migration will skip or has left behind, or that cannot be judged.",
				zeroIfSeeing("count("+blockedPools+")", "migration"), "", doubt)).
		WithPanel(
			count("Stuck releases",
				"HelmReleases that are the root of their trouble. Those that merely wait are not counted.",
				zeroIfSeeing("count("+stuckReleases+")", "flux"), "", doubt)).
		WithPanel(count("Drifted tenants", "Tenants that run on, or hand down, old configuration.",
			zeroIfSeeing(
				`count(max by (tenant_namespace) (cozystack_tenant_hash_state{state=~"drifted|source_missing"}))`,
				"tenants"), "", doubt)).
		WithPanel(count("Migrations to go", "How far the stamp is from the target of the hook Job.",
			zeroIfSeeing("clamp_min(max(cozystack_migration_target - cozystack_migration_stamp), 0)", "migration"), "",
			doubt)).
		WithPanel(collectorsStat("tenants|migration|flux|platform")).
		WithRow(dashboard.NewRowBuilder("What blocks the upgrade")).
		WithPanel(list("Pools that need you", "The state of each, and why.", blockedPools)).
		WithPanel(list("Stuck releases", "Deadlocks, missing dependencies and failures by cause.", stuckReleases)).
		WithPanel(instantTable("Releases blocked, by root", "Mend the root with the highest number first.",
			"max by (release_namespace, release) (cozystack_helmrelease_blocking)")).
		WithPanel(list("Sources and Packages", "Sources that fail, and Packages that write no releases.",
			problems("kind, source_namespace, source, package, cause", "source not ready", "cozystack_source_not_ready",
				"Package blocked", "cozystack_package_blocked"))).
		WithPanel(graph("Releases not Ready", "Those in progress come and go; the rest are stuck, or wait on a root.",
			"max(cozystack_helmreleases - cozystack_helmreleases_ready)", "not Ready").
			WithTarget(
				query("max(cozystack_helmreleases_in_progress)").RefId("B").LegendFormat("in progress").Range()).Height(
			7)).
		WithPanel(list("Not judged", "What is malformed, past a limit or gone. A fault there would go unseen.",
			"max by (collector, subject, reason) (cozystack_object_not_judged)")).
		WithPanel(
			list("Upgrade hazards", "What works today and fails later.",
				"max by (hazard, release_namespace, release) (cozystack_upgrade_hazard)")).
		WithPanel(
			list("Pools and databases", "What is at risk, ahead of its control plane, or without a pool for ingress.",
				"("+dataAtRisk+" or "+problems(pool, "version ahead", "cozystack_nodegroup_version_ahead",
					"ingress without a pool", "cozystack_kubernetes_ingress_without_nodegroup")+") == 1")).
		WithRow(dashboard.NewRowBuilder("Adoption")).
		WithPanel(graph("Pools left to adopt", "Burns down to 0 as the migration runs.",
			"sum(max by ("+pool+") (cozystack_nodegroup_unadopted))", "not adopted")).
		WithPanel(graph("Pools by state", "Pending is normal before the upgrade.",
			"count by (state) (max by ("+pool+", state) (cozystack_nodegroup_state))", "{{state}}")).
		WithRow(dashboard.NewRowBuilder("Tenants")).
		WithPanel(graph("Drift", "Drifted tenants by check. Drift for some minutes after a change is normal.",
			"sum by (check) (max by (tenant_namespace, check) (cozystack_tenant_hash_drift))", "{{check}}")).
		WithPanel(list("Tenants not in sync", "Also those that are suspended or cannot be judged.",
			`max by (tenant_namespace, check, state, reason) (cozystack_tenant_hash_state{state!="in_sync"})`).Height(
			8)).
		WithRow(dashboard.NewRowBuilder("Platform")).
		WithPanel(timeline("Applications API", "The read-only probes of apps.cozystack.io.",
			"min by (probe) (cozystack_apps_api_probe_success)", "{{probe}}",
			map[string]word{"0": {"broken", bad}, "1": {"passes", good}})).
		WithPanel(
			graph("Applications by kind", "Counted by their HelmReleases.", "max by (kind) (cozystack_applications)",
				"{{kind}}")).
		WithPanel(list("Workloads not operational", "WorkloadMonitors with too few replicas.",
			"max by (workload_namespace, workload) (cozystack_workload_not_operational)").Span(8)).
		WithPanel(
			list("Version skew", "Core components on another tag than the operator.",
				"max by (component) (cozystack_component_version_skew) == 1").Span(8)).
		WithPanel(
			list("Misplaced Cozystack objects", "Only cozy-system/cozystack counts.",
				"max by (object_namespace, object) (cozystack_object_misplaced)").Span(8))
}
