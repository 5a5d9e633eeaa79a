package tenants

import (
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/table"
)

// Verdict is the judgement of all tenants.
type Verdict struct {
	Tenants  int
	States   []State
	Findings []check.Finding
	// Notes name the tenants that could not be judged.
	Notes []string
	// NotJudged counts the tenants that are left out by design.
	NotJudged int
}

// State is the result of one check of one tenant.
type State struct {
	Namespace, Check, State, Reason string
}

// Drifted is nil unless the tenant is known to be in sync, or known not to be.
func (s State) Drifted() *bool {
	if s.State != stateInSync && s.State != stateDrifted {
		return nil
	}
	return new(s.State == stateDrifted)
}

// finish adds what can be said only of all tenants together.
func (v *Verdict) finish() {
	known := slices.ContainsFunc(v.States, func(s State) bool { return s.State != stateUnknown })
	if v.Tenants > 0 && !known && len(v.Findings) == 0 {
		v.Findings = append(v.Findings, check.NotJudged("tenants", "all tenants", "nothing_judged",
			"No tenant can be judged, so drift would go unseen. The collector's notes give the reasons.",
			check.Command("kubectl", "get", "helmreleases", "-A", "-l", "apps.cozystack.io/application.kind=Tenant")))
	}
	check.Sort(v.Findings)
	// One broken Secret is one finding, however many tenants read it.
	v.Findings = slices.CompactFunc(v.Findings, func(a, b check.Finding) bool { return a.Identity() == b.Identity() })
	v.Notes = notes(v.States)
}

// lacksFiles reports whether nothing could be judged, for want of objects that files need not hold.
func (v *Verdict) lacksFiles() bool {
	return !slices.ContainsFunc(v.States, func(s State) bool { return s.Drifted() != nil || s.State == stateSourceMissing || isFault(s.Reason) })
}

func notes(states []State) []string {
	remarks := check.Remarks{}
	for _, s := range states {
		if s.State != stateInSync && s.State != stateDrifted && s.State != stateSourceMissing {
			remarks.Add(strings.TrimSuffix(s.Check+" not judged, "+s.State+": "+s.Reason, ": "), s.Namespace)
		}
	}
	return remarks.Lines()
}

// Tables lists every tenant, with the state of each of its checks.
func (v *Verdict) Tables() []*table.Table {
	t := table.New("tenants", "Tenants", "TENANT", "STATE")
	for rest := v.States; len(rest) > 0; {
		namespace, trouble := rest[0].Namespace, false
		var states []string
		for ; len(rest) > 0 && rest[0].Namespace == namespace; rest = rest[1:] {
			s := rest[0]
			states = append(states, strings.TrimSuffix(s.Check+" "+s.State+": "+s.Reason, ": "))
			trouble = trouble || s.State == stateDrifted || s.State == stateSourceMissing || isFault(s.Reason)
		}
		t.Add(trouble, namespace, strings.Join(states, ", "))
	}
	return []*table.Table{t.TroubleFirst()}
}
