package check

import (
	"cmp"
	"slices"
	"strings"

	"cozystack-exporter/internal/finding"
)

type (
	// Name names a finding, its alert and its runbook.
	Name = finding.Check
	// Severity says how soon a person must act.
	Severity = finding.Severity
	// Labels identify the subject of a finding, under the names that its alert uses.
	Labels = finding.Labels
	// Finding is one check that holds for one subject.
	Finding = finding.Finding
)

// The severities.
const (
	Critical      Severity = "critical"
	Warning       Severity = "warning"
	Informational Severity = "informational"
)

// Severities lists them worst first.
func Severities() []Severity { return []Severity{Critical, Warning, Informational} }

// New returns a finding whose remedy is the given steps, one to a line.
func New(name Name, labels Labels, detail string, steps ...Step) Finding {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = string(step)
	}
	clean := make(Labels, len(labels))
	for label, value := range labels {
		clean[label] = Label(value)
	}
	return Finding{Check: name, Severity: index()[name].Severity, Labels: clean, Detail: Sentence(detail), Remedy: strings.Join(lines, "\n")}
}

// NotJudged returns the finding for something that a check needs and cannot use.
// The reason is one word from a fixed list; the detail says what follows from it.
func NotJudged(collector, subject, reason, detail string, steps ...Step) Finding {
	return New(ObjectNotJudged, Labels{"collector": collector, "subject": subject, "reason": reason}, detail, steps...)
}

// Sort orders findings worst first, and within a severity causes before their
// symptoms. The roots of stuck releases stand together, most blocking first.
func Sort(findings []Finding) {
	type keyed struct {
		Finding
		order    [4]int
		identity string
	}
	sorted := make([]keyed, len(findings))
	for i, f := range findings {
		e := index()[f.Check]
		order := [4]int{slices.Index(Severities(), f.Severity), e.position, 0, e.position}
		if e.Root {
			order[1] = index()[HelmReleaseDeadlock].position
		}
		if f.Blocked != nil {
			order[2] = -*f.Blocked
		}
		sorted[i] = keyed{f, order, f.Identity()}
	}
	slices.SortStableFunc(sorted, func(a, b keyed) int {
		return cmp.Or(slices.Compare(a.order[:], b.order[:]), cmp.Compare(a.identity, b.identity))
	})
	for i, k := range sorted {
		findings[i] = k.Finding
	}
}
