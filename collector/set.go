package collector

import (
	"context"
	"log/slog"
	"sync"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
)

// Set is the enabled collectors.
type Set struct {
	runners []*runner
	config  Config
	hub     *kube.Hub
	journal journal
	linker  linker
}

// New sets up the enabled collectors. What they open is closed when ctx ends.
func New(ctx context.Context, hub *kube.Hub, config Config, log *slog.Logger) *Set {
	s := &Set{config: config, hub: hub}
	env := domain.Env{Hub: hub, Files: config.Files, Options: config.Options}
	for _, d := range domains() {
		if config.Runs(d.Name) {
			r := newRunner(d.Name, d.Open(ctx, env), log)
			r.hasSay = d.HasSay
			r.areas = d.Areas
			s.runners = append(s.runners, r)
		}
	}
	return s
}

// Run runs each collector on its own schedule until ctx ends.
func (s *Set) Run(ctx context.Context) {
	s.journal.known = map[string]*history{}
	s.each(func(r *runner) { r.loop(ctx, s.hub.Changed, s.excused, &s.journal) })
}

// RunOnce runs one round of each collector.
func (s *Set) RunOnce(ctx context.Context) {
	s.each(func(r *runner) {
		r.mu.Lock()
		r.single = true
		r.mu.Unlock()
		r.keep(r.run(ctx))
	})
	excused := s.excused()
	for _, r := range s.runners {
		r.keep(r.excusing(r.current(), excused))
	}
}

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
