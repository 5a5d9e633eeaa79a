package collector

import (
	"slices"
	"sync"

	"cozystack-exporter/internal/cause"
	"cozystack-exporter/internal/check"
)

// picture is the last rounds of all collectors, with their findings sorted and linked to their causes.
type picture struct {
	rounds   []round
	findings []check.Finding
}

// linker links the findings anew only when a collector's have changed.
type linker struct {
	mu       sync.Mutex
	outcomes []*outcome
	findings []check.Finding
}

func (s *Set) picture() picture {
	p := picture{rounds: make([]round, len(s.runners))}
	outcomes := make([]*outcome, len(s.runners))
	for i, r := range s.runners {
		p.rounds[i] = r.current()
		outcomes[i] = p.rounds[i].outcome
	}
	s.linker.mu.Lock()
	defer s.linker.mu.Unlock()
	if !slices.Equal(outcomes, s.linker.outcomes) {
		s.linker.outcomes = outcomes
		s.linker.findings = s.linked(p.rounds)
	}
	p.findings = s.linker.findings
	return p
}

func (s *Set) linked(rounds []round) (findings []check.Finding) {
	for _, last := range rounds {
		for _, f := range last.Findings {
			f.Since = last.since[f.Identity()]
			findings = append(findings, check.WithKubectlFlags(f, s.config.KubectlFlags))
		}
	}
	if saved := s.config.Files; saved != nil {
		for i, f := range findings {
			findings[i] = check.WithoutNamespace(f, saved.UnknownNamespace())
		}
		findings = append(findings, saved.Unusable()...)
	}
	check.Sort(findings)
	cause.Link(findings)
	return findings
}

// excused lists what the collectors now take for meant, or for on its way.
func (s *Set) excused() (things []check.Thing) {
	for _, r := range s.runners {
		things = append(things, r.current().Excuses...)
	}
	return things
}
