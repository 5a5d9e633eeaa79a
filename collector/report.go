package collector

import (
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/table"
	"cozystack-exporter/internal/tenancy"
	"cozystack-exporter/internal/ui/report"
)

// Current returns what the collectors know now. The tables list all that is
// watched, and so cost time in a large cluster.
func (s *Set) Current(withTables bool) *report.Report {
	if s.config.Tenant != "" {
		return s.ForTenant(s.config.Tenant)
	}
	p := s.picture()
	result := s.newReport(p, func(r round) round { return r })
	result.Changes = s.journal.recent()
	for i, last := range p.rounds {
		result.AddFacts(last.Facts)
		if withTables {
			result.AddAreas(last.collector, s.runners[i].areas, last.Glance)
		}
		if withTables && last.Tables != nil {
			result.Tables = append(result.Tables, slices.DeleteFunc(last.Tables(), func(t *table.Table) bool {
				return len(t.Rows) == 0
			})...)
		}
	}
	if withTables {
		if nodes := nodeTable(s.eachNode(p)); len(nodes.Rows) > 0 {
			result.Tables = slices.Insert(result.Tables, 0, nodes)
		}
	}
	if len(s.config.WithoutNodes) > 0 {
		s.ask(p, result)
	}
	result.Finish(s.config.Policy, time.Now())
	return result
}

// ForTenant is Current for one tenant and those below it. It names nothing of any other.
func (s *Set) ForTenant(tenant string) *report.Report {
	p := s.picture()
	result := s.newReport(p, func(r round) round { return r.within(tenant) })
	var facts domain.Facts
	for _, last := range p.rounds {
		if last.Facts.Applications != nil {
			facts = last.Facts
		}
	}
	result.Narrow(tenant, facts)
	result.Finish(s.config.Policy, time.Now())
	result.AcceptNotes = nil // an entry for another tenant would seem unused
	return result
}

func (s *Set) newReport(p picture, view func(round) round) *report.Report {
	now := time.Now()
	result := &report.Report{
		GeneratedAt: now.UTC().Truncate(time.Second),
		Collectors:  map[string]report.Collector{},
		Findings:    p.findings,
	}
	for _, last := range p.rounds {
		result.Collectors[last.collector] = view(last).summarize(s.config.Files != nil, now)
		if last.Doubt != "" {
			result.CannotTell = append(result.CannotTell, check.Sentence(last.Doubt))
		}
	}
	if saved := s.config.Files; saved != nil {
		result.Files = saved.Summary()
		result.Unread = saved.Unread()
	} else if isOtherCluster(p.rounds) {
		result.CannotTell = append(result.CannotTell, "neither Cozystack nor Kube-OVN is installed in this cluster")
	}
	return result
}

// isOtherCluster is true if collectors looked for their subjects, and only what every Kubernetes has is there.
func isOtherCluster(rounds []round) bool {
	absent := 0
	for _, r := range rounds {
		if r.state() == report.Absent {
			absent++
		} else if !r.AnyCluster {
			return false
		}
	}
	return absent > 0 && absent < len(rounds)
}

// within keeps of a round's work and gaps what concerns a tenant. Notes can name any other.
func (r round) within(tenant string) round {
	narrowed := &domain.Verdict{}
	for _, work := range r.Pending {
		if tenancy.Within(work.Subject.Namespace, tenant) {
			narrowed.Pending = append(narrowed.Pending, work)
		}
	}
	for _, gap := range r.Gaps {
		if gap.Area != "" || tenancy.Within(gap.Namespace, tenant) {
			gap.Note = ""
			narrowed.Gaps = append(narrowed.Gaps, gap)
		}
	}
	r.outcome = outcomeOf(narrowed, nil)
	return r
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
