// Package collector runs each source on its own schedule, and turns verdicts
// into metrics and the report. A scrape only reads what the last rounds left.
package collector

import (
	"context"
	"time"

	"cozystack-exporter/internal/finding"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/ovn"
)

// watchInterval is how often the collectors that read watches look for a change.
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
	round    func(context.Context) (*outcome, error)
}

// outcome is a verdict, presented.
type outcome struct {
	samples
	findings  []finding.Finding
	summary   string
	notes     []string
	databases []ovn.Database
}

func definitions() []definition {
	return []definition{
		{"ovn", declareOVN},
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
			presented.seen = nil
		}
		return presented, nil
	}}
}
