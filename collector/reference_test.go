package collector

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/golden"
	"cozystack-exporter/internal/metric"
)

const referenceIntro = `# Metrics

Generated from the declarations in the code by ` + "`make generate`" + `.

Every value is that of its collector's last background round; a scrape causes no request to the cluster.
A collector that is absent or has failed exports none of its metrics, and a value that is not known is left out.
` + "`cozystack_exporter_build_info` and the usual `go_` and `process_` metrics are exported too.\n"

func withMirrors(declared metric.Set, all mirrors) metric.Set {
	declared = slices.Clone(declared)
	for _, m := range all {
		declared = append(declared, m.Metric)
	}
	return declared
}

func allMetrics() metric.Set {
	all := withMirrors(sharedMetrics, sharedMirrors)
	for _, d := range domains() {
		all = append(all, withMirrors(d.Metrics, ownMirrors(d.Name))...)
	}
	return all
}

func tableOf(heading string, metrics metric.Set) string {
	table := "\n## " + heading + "\n\n| metric | type | labels | meaning |\n|---|---|---|---|\n"
	for _, m := range metrics {
		kind := strings.ToLower(typeOf(m).String())
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", m.Name, kind, strings.Join(m.Labels, ", "), m.Help)
	}
	return table
}

func TestTheMetricsPageIsCurrent(t *testing.T) {
	page := referenceIntro
	for _, d := range domains() {
		page += tableOf(d.Name, withMirrors(d.Metrics, ownMirrors(d.Name)))
	}
	golden.Check(t, "../docs/metrics.md", page+tableOf("All collectors", withMirrors(sharedMetrics, sharedMirrors)))
}
