package main

import "github.com/grafana/grafana-foundation-sdk/go/dashboard"

func workloadsDashboard() *builder {
	const (
		byTenant = "max by (tenant_namespace, state) (cozystack_tenant_applications)"
		up       = `max by (tenant_namespace, state) (cozystack_tenant_applications{state!="down"})`
		roots    = `max by (check, severity) (cozystack_exporter_root_findings{severity!="informational"})`
	)
	applications := func(state string) string {
		return zeroIfSeeing(
			`sum(max by (tenant_namespace) (cozystack_tenant_applications{state="`+state+`"}))`, "workloads")
	}
	return newDashboard("cozystack-workloads", "Cozystack / Nodes and applications",
		"Which nodes are down, the roots of what fails, and whom they hit.").
		WithPanel(count("Nodes down", "Nodes that are not Ready, past the time for a reboot.",
			`max(cozystack_nodes{state="down"})`, "", bad)).
		WithPanel(stat("Nodes ready", "Nodes that are Ready.", `max(cozystack_nodes{state="ready"})`, "")).
		WithPanel(count("Roots", "Warnings and critical findings that follow from no other.",
			zeroIfSeeing("sum("+roots+")", "workloads"), "", doubt)).
		WithPanel(count("Applications down", "Those of all tenants.", applications("down"), "", bad)).
		WithPanel(count("Applications degraded", "They serve, but lack a member.",
			applications("degraded"), "", doubt)).
		WithPanel(collectorsStat("workloads")).
		WithRow(dashboard.NewRowBuilder("Roots")).
		WithPanel(graph("Roots by check", "Symptoms are left out.", roots, "{{check}}")).
		WithPanel(graph("Nodes", "A node is in progress while it may still be rebooting.",
			"max by (state) (cozystack_nodes)", "{{state}}")).
		WithPanel(graph("Whom each dead node hits", "Applications that it takes down, or leaves degraded.",
			"max by (down_node, state) (cozystack_node_applications_hit)", "{{down_node}}: {{state}}")).
		WithPanel(list("Workloads of the platform", "Those that are down or crashing, symptoms included.",
			"max by (workload_namespace, workload, cause) (cozystack_system_workload_down)")).
		WithRow(dashboard.NewRowBuilder("Reboots")).
		WithPanel(graph("Nodes that may go down", "Each alone: no quorum and no last copy depends on it.",
			"sum(min by (node) (cozystack_node_ok_to_stop))", "nodes")).
		WithPanel(list("Nodes that are needed", "The status page says what for.",
			"min by (node) (cozystack_node_ok_to_stop) == 0")).
		WithRow(dashboard.NewRowBuilder("Tenants")).
		WithPanel(graph("Share of applications that are up", "For each tenant. A degraded application still serves.",
			"sum by (tenant_namespace) ("+up+") / sum by (tenant_namespace) ("+byTenant+")", "{{tenant_namespace}}").
			Unit("percentunit").Max(1)).
		WithPanel(list("Applications that fail", "With the first cause of each.",
			"max by (app_namespace, app_kind, app, cause) (cozystack_application_failing)"))
}
