package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// fleetDashboard has one row for each cluster. Not seeing ranks above a warning, as it does in the exit status.
func fleetDashboard() *builder {
	findings := func(severity string) string {
		return `sum by (cluster) (max by (cluster, check) (cozystack_exporter_findings{severity="` + severity + `"}))`
	}
	const blind = "count by (cluster) (max by (cluster, collector) (cozystack_exporter_collector_success) == 0)"
	// A cluster whose exporter has gone has no series at all, so compare with the last day.
	const gone = "count by (cluster) (last_over_time(cozystack_exporter_build_info[1d])) unless count by (cluster) " +
		"(cozystack_exporter_findings)"
	state := "max by (cluster) (" + rank(3, findings("critical")+" > 0") + " or " + rank(2, blind) + " or " +
		rank(2, gone) +
		" or " + rank(1, findings("warning")+" > 0") + " or " + rank(0, findings("warning")) + ")"
	states := words(map[string]word{
		"0": {"ok", good},
		"1": {"warning", doubt},
		"2": {"CANNOT SEE", bad},
		"3": {"CRITICAL", bad},
	})

	rows := instantTable("Clusters, worst first", "The verdict of each cluster, and its number of findings.",
		state).Span(24).Height(20)
	for id, severity := range []string{"critical", "warning", "informational"} {
		rows.WithTarget(instantQuery(findings(severity)).RefId(string(rune('B' + id))))
	}
	rows.WithTransformation(dashboard.DataTransformerConfig{Id: "merge", Options: options{}}).
		WithTransformation(dashboard.DataTransformerConfig{
			Id: "organize",
			Options: options{
				"excludeByName": options{"Time": true},
				"renameByName": options{
					"Value #A": "state",
					"Value #B": "critical",
					"Value #C": "warning",
					"Value #D": "informational",
				},
			},
		}).
		WithTransformation(dashboard.DataTransformerConfig{
			Id:      "sortBy",
			Options: options{"sort": []options{{"field": "state", "desc": true}}},
		}).
		OverrideByName("state",
			[]dashboard.DynamicConfigValue{{Id: "mappings", Value: states},
				{Id: "custom.cellOptions", Value: options{"type": "color-text"}}})

	return dashboardOf("cozystack-fleet", "Cozystack / Fleet",
		"Every cluster that this Prometheus watches, told apart by the label cluster.",
		labelVariable("cluster", "").Multi(true).IncludeAll(true).AllValue(".*").Current(all())).
		WithPanel(
			stat("Worst cluster", "The worst verdict of any cluster.", "max("+state+")", "").Mappings(states).Span(12)).
		WithPanel(
			stat("Clusters", "Those whose exporter has been scraped within a day.", "count("+state+")", "").Span(12)).
		WithPanel(rows)
}

// rank gives every series of an expression one value. The first of a union wins, so the worst comes first.
func rank(value int, expression string) string {
	return fmt.Sprintf("(0 * (%s) + %d)", expression, value)
}

func all() dashboard.VariableOption {
	return dashboard.VariableOption{
		Text:  dashboard.StringOrArrayOfString{String: new("All")},
		Value: dashboard.StringOrArrayOfString{String: new("$__all")},
	}
}
