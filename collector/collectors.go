// Package collector runs each source on its own schedule, and turns verdicts
// into metrics and the report. A scrape only reads what the last rounds left.
package collector

import (
	"context"
	"sync"
	"time"

	"cozystack-exporter/internal/table"
	"cozystack-exporter/internal/ui/report"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/files"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/ovn"
)

// watchInterval is how often the collectors that read watches look without a
// change to wake them: time alone can turn work in progress into a finding.
const watchInterval = 3 * time.Second

// Config holds the settings of all collectors.
type Config struct {
	// Enabled names the collectors to run.
	Enabled     []string
	OVN         ovn.Options
	OVNInterval time.Duration
	// NodeGroupsVersion is the stamp from which the adoption of nodeGroups has run.
	NodeGroupsVersion int
	// KubectlFlags are added to the commands of remedies.
	KubectlFlags []string
	// WithoutNodes asks whether OVN keeps quorum without these nodes.
	WithoutNodes []string
	// Messages adds Flux's own text to findings, although it can quote values.
	Messages bool
	// Files is set if files stand in for the cluster.
	Files *files.Cluster
	// Policy says which findings are accepted, and which change the exit status.
	Policy report.Policy
}

// definition is a collector. To add one, write its file and list it in definitions.
type definition struct {
	name string
	// declare declares the metrics, and returns what starts the collector.
	declare func(*catalog) starter
}

type starter func(context.Context, *kube.Hub, Config) schedule

// schedule is a collector ready to run.
type schedule struct {
	interval time.Duration
	// woken is true if a change in any watch starts a round too.
	woken bool
	round func(context.Context) (*outcome, error)
}

// outcome is a verdict, presented. Its metrics and tables are made when they are
// first asked for, so that a change costs nothing that nobody looks at.
type outcome struct {
	findings   []check.Finding
	summary    string
	notes      []string
	notJudged  int
	unchecked  []string
	inProgress map[string]int
	metrics    func(*samples)
	// describe adds what else the domain has for the report, and tables its lists.
	describe func(*report.Report)
	tables   func() []*table.Table

	encoding sync.Once
	encoded  []byte
}

func definitions() []definition {
	return []definition{
		{"ovn", declareOVN},
		{"network", declareNetwork},
		{"tenants", declareTenants},
		{"migration", declareMigration},
		{"flux", declareFlux},
		{"platform", declarePlatform},
	}
}

// Names lists the collectors.
func Names() []string {
	var names []string
	for _, d := range definitions() {
		names = append(names, d.name)
	}
	return names
}

// onChange is every, for a source that reads only watches.
func onChange[V any](read func(context.Context) (*V, error), present func(*V) *outcome) schedule {
	s := every(watchInterval, read, present)
	s.woken = true
	return s
}

// every joins a source to its presenter. An unchanged verdict is not presented again.
func every[V any](interval time.Duration, read func(context.Context) (*V, error), present func(*V) *outcome) schedule {
	var last *V
	var presented *outcome
	return schedule{interval: interval, round: func(ctx context.Context) (*outcome, error) {
		verdict, err := read(ctx)
		if err != nil {
			return nil, err
		}
		if verdict != last {
			last, presented = verdict, present(verdict)
		}
		return presented, nil
	}}
}
