package collector

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/table"
	"cozystack-exporter/internal/ui/report"
)

// Set is the enabled collectors.
type Set struct {
	runners []*runner
	config  Config
	hub     *kube.Hub
	journal journal
}

// New sets up the enabled collectors. What they open is closed when ctx ends.
func New(ctx context.Context, hub *kube.Hub, config Config, log *slog.Logger) *Set {
	s := &Set{config: config, hub: hub}
	env := domain.Env{Hub: hub, Files: config.Files, Options: config.Options}
	for _, d := range domains() {
		if config.Runs(d.Name) {
			s.runners = append(s.runners, newRunner(d.Name, d.Open(ctx, env), log))
		}
	}
	return s
}

// Run runs each collector on its own schedule until ctx ends.
func (s *Set) Run(ctx context.Context) {
	s.journal.known = map[string]*history{}
	s.each(func(r *runner) { r.loop(ctx, s.hub.Changed, &s.journal) })
}

// RunOnce runs one round of each collector.
func (s *Set) RunOnce(ctx context.Context) { s.each(func(r *runner) { r.keep(r.run(ctx)) }) }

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

// Current returns what the collectors know now. The tables list all that is
// watched, and so cost time in a large cluster.
func (s *Set) Current(withTables bool) *report.Report {
	now := time.Now()
	result := &report.Report{
		GeneratedAt: now.UTC().Truncate(time.Second),
		Collectors:  map[string]report.Collector{},
		Changes:     s.journal.recent(),
	}
	for _, r := range s.runners {
		last := r.current()
		result.Collectors[r.name] = last.summarize(s.config.Files != nil, now)
		for _, f := range last.Findings {
			f.Since = last.since[f.Identity()]
			result.Findings = append(result.Findings, check.WithKubectlFlags(f, s.config.KubectlFlags))
		}
		result.AddFacts(last.Facts)
		if withTables && last.Tables != nil {
			result.Tables = append(result.Tables, slices.DeleteFunc(last.Tables(), func(t *table.Table) bool {
				return len(t.Rows) == 0
			})...)
		}
	}
	if saved := s.config.Files; saved != nil {
		result.Files = saved.Summary()
		result.Findings = append(result.Findings, saved.Unusable()...)
	}
	result.Finish(s.config.Policy, now)
	return result
}

func (r round) summarize(fromFiles bool, now time.Time) report.Collector {
	c := report.Collector{State: r.state(), Summary: r.Summary}
	c.AddPending(r.Pending)
	if r.err != nil {
		c.Error = check.Sentence(r.err.Error())
	}
	if !r.ended.IsZero() {
		c.AgeSeconds = now.Sub(r.ended).Round(time.Millisecond).Seconds()
	}
	for _, gap := range r.Gaps {
		c.AddGap(gap)
	}
	if dropped := r.series().dropped; len(dropped) > 0 {
		c.AddGap(domain.Gap{Note: dropped.note()})
	}
	if fromFiles && c.State == report.Absent {
		c.AddGap(domain.Gap{Area: r.collector}) // it may well be installed: the files just do not show it
	}
	return c
}
