package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cozystack-exporter/internal/check"
)

const fileHeader = `# Generated from internal/check by "make generate". docs/alerts.md explains the expressions.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-%s
spec:
  groups:
    - name: cozystack-exporter.%[1]s
      rules:`

const ruleFormat = `
        - alert: %s
          expr: |
            %s
          for: %dm
          labels:
            severity: %s
            service: cozystack-exporter
            exported_instance: %q
          annotations:
            summary: %s
            description: %q
            runbook_url: RUNBOOK_BASE_URL/%[1]s.md
`

const (
	// replicaLabels are what a scrape adds to tell the exporter's pods apart.
	replicaLabels = "instance, pod, node, pod_template_hash"
	// replicaLabelsBesideNode are the same, for an alert that keeps a label node of its own.
	replicaLabelsBesideNode = "instance, pod, exported_node, pod_template_hash"
	// alertLabels are what ALERTS has beyond the labels of the expression. vmalert adds alertgroup,
	// and keeps the scrape's label service as exported_service where that differs from ours.
	alertLabels = "alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance"
)

// gaugeExpression is the gauge now, or else its last value while no replica can
// see. That held value keeps an alert firing, and keeps its wait running, but
// it lapses when the wait would end: only a fresh value starts an alert.
const gaugeExpression = `NOW
or (
  HELD
  unless ignoring (OWN)
  max without (REPLICA) (cozystack_exporter_collector_successCOLLECTOR) == 1
  and ignoring (` + alertLabels + `) (
    ALERTS{alertname="NAME", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="NAME"} < WAIT
  )
)`

// ruleFiles returns the content of each file, by its name.
func ruleFiles() map[string]string {
	files := map[string]string{}
	for _, d := range check.Catalogue() {
		if name := d.Collector + ".rules.yaml"; d.HasAlert() {
			files[name] = cmp.Or(files[name], fmt.Sprintf(fileHeader, d.Collector)) + ruleOf(d)
		}
	}
	return files
}

func ruleOf(d check.Definition) string {
	expression := strings.NewReplacer("REPLICA", replicaLabels, "\n", "\n            ").Replace(cmp.Or(d.Query,
		expressionOf(d)))
	return fmt.Sprintf(ruleFormat, d.Name, expression, int(d.Wait.Minutes()), d.Severity, expand(d.Subject), d.Summary,
		expand(d.Description))
}

var labelPattern = regexp.MustCompile(`<(\w+)>`)

func expand(template string) string {
	return labelPattern.ReplaceAllString(template, "{{ $$labels.$1 }}")
}

func expressionOf(d check.Definition) string {
	own := append(strings.Fields(d.Labels), "collector")
	collector := `{collector="` + d.Collector + `"}`
	if d.Collector == check.Exporter { // whose gauge names the collector itself
		own = slices.DeleteFunc(own, func(label string) bool { return label == "collector" })
		collector = ""
	}
	expression := strings.NewReplacer(
		"NOW", worstReplica(d, d.Gauge), "HELD", worstReplica(d, "last_over_time("+d.Gauge+"[3m])"),
		"OWN", strings.Join(own, ", "), "COLLECTOR", collector, "NAME", string(d.Name), "WAIT",
		strconv.Itoa(int(d.Wait.Seconds())),
	).Replace(gaugeExpression)
	var exceptions string
	if d.Except != "" {
		exceptions += "\nunless " + d.Except
	}
	if d.Symptom {
		exceptions += "\nunless ignoring (symptom)\n" +
			mergedReplicas(d, "max", `cozystack_symptom{symptom="`+string(d.Name)+`"}`)
	}
	if exceptions == "" {
		return expression
	}
	return "(" + expression + ")" + exceptions
}

// worstReplica merges the replicas, and applies the check's condition.
func worstReplica(d check.Definition, series string) string {
	worst := "max"
	if d.Condition == "== 0" {
		worst = "min"
	}
	return mergedReplicas(d, worst, series) + " " + d.Condition
}

func mergedReplicas(d check.Definition, aggregation, series string) string {
	merged := "REPLICA"
	if slices.Contains(strings.Fields(d.Labels), "node") {
		// A scrape that adds its own label node renames ours.
		series = `label_replace(` + series + `, "node", "$1", "exported_node", "(.+)")`
		merged = replicaLabelsBesideNode
	}
	return fmt.Sprintf("%s without (%s) (%s)", aggregation, merged, series)
}
