package tenants

import (
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
)

// judgement is a verdict in the making, with what its metrics and tables show.
type judgement struct {
	domain.Verdict
	tenants int
	results []result
}

// result is that of one check of one tenant.
type result struct {
	namespace, check, state, reason string
}

// drifted is nil unless the tenant is known to be in sync, or known not to be.
func (r result) drifted() *bool {
	if r.state != stateInSync && r.state != stateDrifted {
		return nil
	}
	return new(r.state == stateDrifted)
}

func (r result) needsAttention() bool {
	return r.state == stateDrifted || r.state == stateSourceMissing || isFault(r.reason)
}

func (r result) stateAndReason() string {
	if r.reason == "" {
		return r.state
	}
	return r.state + ": " + r.reason
}

// finish adds what can be said only of all tenants together.
func (j *judgement) finish() {
	known := slices.ContainsFunc(j.results, func(r result) bool { return r.state != stateUnknown })
	if j.tenants > 0 && !known && len(j.Findings) == 0 {
		j.Add(check.NotJudged("tenants", "all tenants", "nothing_judged",
			"No tenant can be judged, so drift would go unseen. The collector's notes give the reasons.",
			check.Command("kubectl get helmreleases -A -l apps.cozystack.io/application.kind=Tenant")))
	}
	check.Sort(j.Findings)
	// One broken Secret is one finding, however many tenants read it.
	j.Findings = slices.CompactFunc(j.Findings, func(a, b check.Finding) bool { return a.Identity() == b.Identity() })
	j.Note(notes(j.results)...)
}

// lacksFiles reports whether nothing could be judged, for want of objects that files need not hold.
func (j *judgement) lacksFiles() bool {
	return !slices.ContainsFunc(j.results, func(r result) bool {
		return r.state == stateInSync || r.state == stateInProgress || r.needsAttention()
	})
}

func notes(results []result) []string {
	remarks := check.Remarks{}
	for _, r := range results {
		if r.drifted() == nil && r.state != stateSourceMissing && r.state != stateInProgress {
			remarks.Add(r.check+" not judged, "+r.stateAndReason(), r.namespace)
		}
	}
	return remarks.Lines()
}
