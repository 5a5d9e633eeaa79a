package collector

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors/version"

	"cozystack-exporter/internal/finding"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/report"
)

// Set is the enabled collectors.
type Set struct {
	runners      []*runner
	kubectlFlags []string
}

// New sets up the enabled collectors. What they open is closed when ctx ends.
func New(ctx context.Context, hub *kube.Hub, config Config, log *slog.Logger) *Set {
	s := &Set{kubectlFlags: config.KubectlFlags}
	for _, d := range definitions() {
		if slices.Contains(config.Enabled, d.name) {
			start := d.declare(&catalog{})
			s.runners = append(s.runners, newRunner(d.name, start(ctx, hub, config), log))
		}
	}
	return s
}

// Run runs each collector on its own schedule until ctx ends.
func (s *Set) Run(ctx context.Context) { s.each(func(r *runner) { r.loop(ctx) }) }

// RunOnce runs one round of each collector.
func (s *Set) RunOnce(ctx context.Context) { s.each(func(r *runner) { r.runOnce(ctx) }) }

func (s *Set) each(run func(*runner)) {
	var running sync.WaitGroup
	for _, r := range s.runners {
		running.Go(func() { run(r) })
	}
	running.Wait()
}

// Waiting names the collectors that have not ended a round yet.
func (s *Set) Waiting() []string {
	var names []string
	for _, r := range s.runners {
		if r.current().ended.IsZero() {
			names = append(names, r.name)
		}
	}
	return names
}

// Report returns what the collectors know now.
func (s *Set) Report() *report.Report {
	now := time.Now()
	result := &report.Report{GeneratedAt: now.UTC().Truncate(time.Second), Collectors: map[string]report.Collector{}}
	for _, r := range s.runners {
		last := r.current()
		result.Collectors[r.name] = last.describe(now)
		result.OVN = append(result.OVN, last.databases...)
		for _, f := range last.findings {
			result.Findings = append(result.Findings, f.WithKubectlFlags(s.kubectlFlags))
		}
	}
	result.Finish()
	return result
}

func (r round) describe(now time.Time) report.Collector {
	c := report.Collector{State: r.state(), Summary: r.summary}
	if r.err != nil {
		c.Error = finding.Printable(r.err.Error())
	}
	if !r.ended.IsZero() {
		c.AgeSeconds = now.Sub(r.ended).Round(time.Millisecond).Seconds()
	}
	for _, note := range r.notes {
		c.Notes = append(c.Notes, finding.Printable(note))
	}
	return c
}

// registry returns the exporter's metrics, without those of the Go runtime.
func (s *Set) registry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(version.NewCollector("cozystack_exporter"), exposition{s, newSelfMetrics(&catalog{})})
	return registry
}
