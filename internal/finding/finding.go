// Package finding is the vocabulary that judges and presenters share: the
// checks, and what one of them found.
package finding

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Severity says how soon a person must act. The values are ones that Alerta accepts.
type Severity string

// The severities, worst first.
const (
	Critical      Severity = "critical"
	Warning       Severity = "warning"
	Informational Severity = "informational"
)

func (s Severity) rank() int {
	return slices.Index([]Severity{Critical, Warning, Informational}, s)
}

// Labels identify the subject of a finding, under the names that its alert uses.
type Labels map[string]string

// String lists the labels in name order, leaving out empty ones.
func (l Labels) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if l[name] != "" {
			pairs = append(pairs, name+"="+l[name])
		}
	}
	return strings.Join(pairs, " ")
}

// Finding is one check that holds for one subject.
type Finding struct {
	Check    Check    `json:"check"`
	Severity Severity `json:"severity"`
	Labels   Labels   `json:"labels"`
	// Detail states the cause.
	Detail string `json:"detail"`
	// Remedy is shell text: commands, with any advice in comments.
	Remedy string `json:"remedy"`
}

// New returns a finding whose remedy is the given steps, one to a line.
func New(check Check, labels Labels, detail string, steps ...Step) Finding {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = string(step)
	}
	return Finding{
		Check:    check,
		Severity: check.Severity(),
		Labels:   labels,
		Detail:   Printable(detail),
		Remedy:   strings.Join(lines, "\n"),
	}
}

// Identity stays the same for as long as the same check holds for the same subject.
func (f Finding) Identity() string { return string(f.Check) + " " + f.Labels.String() }

// Sort orders findings worst first, and within a severity causes before their symptoms.
func Sort(findings []Finding) {
	type keyed struct {
		Finding
		order    int
		identity string
	}
	checks := Checks()
	sorted := make([]keyed, len(findings))
	for i, f := range findings {
		sorted[i] = keyed{f, f.Severity.rank()*len(checks) + slices.Index(checks, f.Check), f.Identity()}
	}
	slices.SortStableFunc(sorted, func(a, b keyed) int { return cmp.Or(a.order-b.order, cmp.Compare(a.identity, b.identity)) })
	for i, k := range sorted {
		findings[i] = k.Finding
	}
}
