package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/tenancy"
)

// How the text and the page lead with the roots, and fold what follows from them.

// namedTenants is how many of those that it hits a root names.
const namedTenants = 12

// entry is a finding that stands at the top, with those that are folded under it.
type entry struct {
	check.Finding
	Symptoms []check.Finding
}

// group is the entries of one check that have one cause.
type group struct {
	Check    check.Name
	Severity check.Severity
	Cause    string
	Entries  []*entry
}

// isFolded is false of a critical symptom, whose remedy must not hide, and of one whose root is accepted.
func (r *Report) isFolded(f check.Finding) bool {
	return f.CausedBy != nil && f.Severity != check.Critical && r.roots[f.CausedBy.Identity()]
}

func rootsAmong(findings []check.Finding) map[string]bool {
	roots := map[string]bool{}
	for _, f := range findings {
		if f.CausedBy == nil && len(f.About) > 0 {
			roots[f.Identity()] = true
		}
	}
	return roots
}

func (r *Report) entries() (entries []*entry) {
	byIdentity := map[string]*entry{}
	for _, f := range r.Findings {
		if !r.isFolded(f) {
			entries = append(entries, &entry{Finding: f})
			byIdentity[f.Identity()] = entries[len(entries)-1]
		}
	}
	for _, f := range r.Findings {
		if r.isFolded(f) {
			root := byIdentity[f.CausedBy.Identity()]
			root.Symptoms = append(root.Symptoms, f)
		}
	}
	return entries
}

// groups keeps the order of the findings, by the first of each group.
func (r *Report) groups() (groups []*group) {
	byKey := map[[2]string]*group{}
	for _, e := range r.entries() {
		cause := cmp.Or(e.Labels["cause"], e.Labels["hazard"], e.Labels["reason"], e.Labels["state"], e.Labels["check"])
		key := [2]string{string(e.Check), cause}
		if byKey[key] == nil {
			byKey[key] = &group{Check: e.Check, Severity: e.Severity, Cause: cause}
			groups = append(groups, byKey[key])
		}
		byKey[key].Entries = append(byKey[key].Entries, e)
	}
	// Only the first of a large group are shown, and those must not all be one tenant's.
	for _, g := range groups {
		if len(g.Entries) > wholeInGroup {
			g.Entries = tenancy.InTurns(g.Entries, func(e *entry) string { return e.Labels.Namespace() })
		}
	}
	return groups
}

// HitLines say whom it hits, the tenant with most applications down first.
// They are empty if that is only the application which it is about.
func (e *entry) HitLines() []string {
	onlyItself := len(e.Hits) == 1 && e.Check == check.ApplicationFailing && e.Hits[0].Name == e.Labels["app"]
	if len(e.Hits) == 0 || onlyItself {
		return nil
	}
	tenants := byTenant(e.Hits)
	slices.SortStableFunc(tenants, func(a, b *hitTenant) int { return len(b.down) - len(a.down) })
	down := 0
	for _, t := range tenants {
		down += len(t.down)
	}
	lines := []string{fmt.Sprintf("It hits %s: %d down, %d degraded.",
		check.Count(len(e.Hits), "application"), down, len(e.Hits)-down)}
	for _, t := range tenants[:min(len(tenants), namedTenants)] {
		lines = append(lines, t.String())
	}
	if rest := len(tenants) - namedTenants; rest > 0 {
		lines = append(lines, fmt.Sprintf("The JSON names those of %s.", check.Count(rest, "more tenant")))
	}
	return lines
}

type hitTenant struct {
	namespace      string
	down, degraded []string
}

// byTenant takes hits that are sorted.
func byTenant(hits []check.Hit) (tenants []*hitTenant) {
	for i, hit := range hits {
		if i == 0 || hit.Namespace != hits[i-1].Namespace {
			tenants = append(tenants, &hitTenant{namespace: hit.Namespace})
		}
		t := tenants[len(tenants)-1]
		if hit.State == check.Down {
			t.down = append(t.down, hit.Kind+" "+hit.Name)
		} else {
			t.degraded = append(t.degraded, hit.Kind+" "+hit.Name)
		}
	}
	return tenants
}

func (t *hitTenant) String() string {
	var parts []string
	if len(t.down) > 0 {
		parts = append(parts, check.List(t.down)+" down")
	}
	if len(t.degraded) > 0 {
		parts = append(parts, check.List(t.degraded)+" degraded")
	}
	return t.namespace + ": " + strings.Join(parts, "; ") + "."
}

// symptomLines has one line for each check. An application that the hits name is not named again.
func (e *entry) symptomLines() (lines []string) {
	var order []check.Name
	subjects := map[check.Name][]string{}
	for _, f := range e.Symptoms {
		if subjects[f.Check] == nil {
			order = append(order, f.Check)
		}
		subjects[f.Check] = append(subjects[f.Check], f.Subject())
	}
	for _, name := range order {
		line := fmt.Sprintf("%d %s", len(subjects[name]), name)
		if len(e.Hits) == 0 || (name != check.ApplicationFailing && name != check.WorkloadNotOperational) {
			line += " (" + check.List(subjects[name]) + ")"
		}
		lines = append(lines, line)
	}
	return lines
}
