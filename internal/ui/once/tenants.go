package once

import (
	"time"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/tenancy"
	"cozystack-exporter/internal/ui/report"
)

// tenantWork decides which work holds the gate. Tenants do not stop working for it, so each
// of their things needs to have been settled once since the platform was, and not all at one moment.
type tenantWork struct {
	// since is when the platform settled, or zero.
	since time.Time
	// awaited has the work that was seen since then, and says whether it has been under way without a break.
	awaited map[workKey]bool
}

type workKey struct{ kind, subject string }

// holding returns the work that the gate still waits for. calm is true if nothing else of the platform holds it.
func (t *tenantWork) holding(r *report.Report, calm bool, now time.Time) (holding []report.Work) {
	var tenants []report.Work
	for _, work := range r.AllPending() {
		switch {
		case work.Kind == domain.Sync && r.Without != nil: // which holds a node only through NodeNeeded
		case tenancy.IsPlatform(work.Namespace):
			holding = append(holding, work)
		default:
			tenants = append(tenants, work)
		}
	}
	if !calm || len(holding) > 0 {
		*t = tenantWork{}
		return append(holding, tenants...)
	}
	t.follow(tenants, now)
	for _, work := range tenants {
		if t.awaited[workKey{work.Kind, work.Subject}] {
			holding = append(holding, work)
		}
	}
	return holding
}

// follow awaits what is under way when the platform settles, and a release that another renders later.
func (t *tenantWork) follow(pending []report.Work, now time.Time) {
	first := t.since.IsZero()
	if first {
		t.since = now.Truncate(time.Second) // as the times of objects are
	}
	before := t.awaited
	t.awaited = make(map[workKey]bool, len(before))
	for key := range before {
		t.awaited[key] = false
	}
	for _, work := range pending {
		key := workKey{work.Kind, work.Subject}
		unbroken, seen := before[key]
		t.awaited[key] = first || unbroken || (!seen && !work.Rendered.IsZero() && !work.Rendered.Before(t.since))
	}
}
