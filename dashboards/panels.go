package main

import (
	"regexp"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
)

const (
	good    = "green"
	doubt   = "orange"
	bad     = "red"
	neutral = "text"
)

//nolint:staticcheck // the v2 schema needs Grafana 12; sidecars and operators read this one
type builder = dashboard.DashboardBuilder

// options are a panel's settings that the SDK leaves untyped.
type options = map[string]any

func datasource() common.DataSourceRef {
	return common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}
}

// newDashboard shows one cluster at a time; with no such label, the empty choice matches everything.
func newDashboard(uid, title, description string) *builder {
	return dashboardOf(uid, title, description, labelVariable("cluster", ""))
}

func dashboardOf(uid, title, description string, cluster *dashboard.QueryVariableBuilder) *builder {
	//nolint:staticcheck // see builder
	return dashboard.NewDashboardBuilder(title).Uid(uid).Description(description).Tags([]string{"cozystack"}).
		Readonly().Refresh("30s").Time("now-6h", "now").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(cluster).
		WithVariable(labelVariable("job", `cluster=~"$cluster"`).Multi(true).IncludeAll(true).AllValue(".+")).
		WithVariable(
			labelVariable("instance", `cluster=~"$cluster", job=~"$job"`).Multi(true).IncludeAll(true).AllValue(".+"))
}

func labelVariable(label, matchers string) *dashboard.QueryVariableBuilder {
	query := "label_values(cozystack_exporter_build_info{" + matchers + "}, " + label + ")"
	return dashboard.NewQueryVariableBuilder(label).Label(strings.ToUpper(label[:1]) + label[1:]).Datasource(
		datasource()).
		Query(dashboard.StringOrMap{String: &query}).Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(
		dashboard.VariableSortAlphabeticalAsc)
}

var selectorPattern = regexp.MustCompile(`(cozystack_\w+)(?:\{([^}]*)\})?`)

// query confines every metric in an expression to the dashboard's variables.
func query(expression string) *prometheus.DataqueryBuilder {
	scoped := selectorPattern.ReplaceAllString(expression,
		`$1{cluster=~"$$cluster", job=~"$$job", instance=~"$$instance", $2}`)
	return prometheus.NewDataqueryBuilder().Datasource(datasource()).RefId("A").Expr(strings.ReplaceAll(scoped, ", }",
		"}"))
}

func panel(kind, title, description string, width, height uint32) *dashboard.PanelBuilder {
	return dashboard.NewPanelBuilder().Type(kind).Title(title).Description(description).Datasource(datasource()).Span(
		width).Height(height).Unit("none")
}

// step colours the values from a number upwards.
type step struct {
	from   float64
	colour string
}

// colours starts from a neutral base, which is also what "no data" gets: never green.
func colours(steps ...step) *dashboard.ThresholdsConfigBuilder {
	thresholds := []dashboard.Threshold{{Color: neutral}}
	for _, s := range steps {
		thresholds = append(thresholds, dashboard.Threshold{Value: &s.from, Color: s.colour})
	}
	return dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).Steps(thresholds)
}

// word is how one value is shown.
type word struct{ text, colour string }

func words(byValue map[string]word) []dashboard.ValueMapping {
	mapping := dashboard.ValueMap{
		Type:    dashboard.MappingTypeValueToText,
		Options: map[string]dashboard.ValueMappingResult{},
	}
	for value, w := range byValue {
		mapping.Options[value] = dashboard.ValueMappingResult{Text: &w.text, Color: &w.colour}
	}
	return []dashboard.ValueMapping{{ValueMap: &mapping}}
}

// stat shows what holds now, and not the last value of a series that has gone.
func stat(title, description, expression, legend string) *dashboard.PanelBuilder {
	return panel("stat", title, description, 4, 5).WithTarget(query(expression).LegendFormat(legend).Instant()).
		NoValue("no data").Thresholds(colours()).
		Options(options{
			"colorMode":     "value",
			"graphMode":     "none",
			"reduceOptions": options{"calcs": []string{"lastNotNull"}},
		})
}

// count is a stat for which only 0 is good.
func count(title, description, expression, legend, colour string) *dashboard.PanelBuilder {
	return stat(title, description, expression, legend).Thresholds(colours(step{0, good}, step{1, colour}))
}

func collectorsStat(names string) *dashboard.PanelBuilder {
	selector := `{collector=~"` + names + `"}`
	return stat("Exporter can see", "While a collector fails, its panels are empty rather than healthy.",
		"min(max by (collector) (cozystack_exporter_collector_success"+selector+
			" * (1 + cozystack_exporter_collector_present"+selector+")))", "").
		Mappings(words(map[string]word{"0": {"NO", bad}, "1": {"not installed", neutral}, "2": {"yes", good}}))
}

func graph(title, description, expression, legend string) *dashboard.PanelBuilder {
	return panel("timeseries", title, description, 12,
		8).WithTarget(query(expression).LegendFormat(legend).Range()).Min(0).
		Custom(options{"lineInterpolation": "stepAfter", "fillOpacity": 10, "showPoints": "never"}).
		Options(options{
			"legend":  options{"showLegend": true, "displayMode": "list", "placement": "bottom"},
			"tooltip": options{"mode": "multi"},
		})
}

func timeline(title, description, expression, legend string, byValue map[string]word) *dashboard.PanelBuilder {
	return panel("state-timeline", title, description, 12,
		8).WithTarget(query(expression).LegendFormat(legend).Range()).
		Mappings(words(byValue)).ColorScheme(
		dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdFixed).FixedColor("gray")).
		Options(options{"mergeValues": true, "showValue": "auto", "legend": options{"showLegend": false}})
}

func instantTable(title, description, expression string) *dashboard.PanelBuilder {
	return panel("table", title, description, 12, 7).WithTarget(instantQuery(expression))
}

func instantQuery(expression string) *prometheus.DataqueryBuilder {
	return query(expression).Instant().Format(prometheus.PromQueryFormatTable)
}

// list is a table of the labels of whatever the expression finds.
func list(title, description, expression string) *dashboard.PanelBuilder {
	return instantTable(title, description, expression).NoValue("none reported").
		WithTransformation(dashboard.DataTransformerConfig{
			Id:      "organize",
			Options: options{"excludeByName": options{"Time": true, "Value": true}},
		})
}
