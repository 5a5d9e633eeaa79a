package collector

import (
	"fmt"
	"strings"
	"testing"

	"cozystack-exporter/internal/golden"
)

const referenceIntro = `# Metrics

Generated from the declarations in collector/ by ` + "`make generate`" + `.

Every value is that of its collector's last background round; a scrape causes no request to the cluster.
A collector that is absent or has failed exports none of its metrics, and a value that is not known is left out.
` + "`cozystack_exporter_build_info` and the usual `go_` and `process_` metrics are exported too.\n"

func (c *catalog) table(heading string) string {
	table := "\n## " + heading + "\n\n| metric | type | labels | meaning |\n|---|---|---|---|\n"
	for _, m := range c.metrics {
		kind := strings.ToLower(m.kind.String())
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", m.name, kind, strings.Join(m.labels, ", "), m.help)
	}
	return table
}

func TestTheMetricsPageIsCurrent(t *testing.T) {
	page := referenceIntro
	for _, d := range definitions() {
		var c catalog
		d.declare(&c)
		page += c.table(d.name)
	}
	var self catalog
	newSharedMetrics(&self)
	golden.Check(t, "../docs/metrics.md", page+self.table("All collectors"))
}
