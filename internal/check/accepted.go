package check

import (
	"cmp"
	"fmt"
	"regexp"
	"time"
)

// Acceptance is an entry of the file of accepted findings.
type Acceptance struct {
	line   int
	check  Name
	labels map[string]*regexp.Regexp
	reason string
	// until is the text in the file, and expires the first moment that it leaves out.
	until   string
	expires time.Time
}

// Accepted is a finding that the operator knows about.
type Accepted struct {
	Finding
	Reason string `json:"reason"`
	Until  string `json:"until,omitempty"`
}

// Accept moves the findings that an entry covers. The notes name the entries that covered none.
func Accept(
	entries []Acceptance, findings []Finding, now time.Time,
) (open []Finding, accepted []Accepted, notes []string) {
	open = make([]Finding, 0, len(findings))
	accepted = []Accepted{}
	used := make([]bool, len(entries))
	for _, f := range findings {
		var first *Acceptance
		for i, e := range entries {
			if !e.expired(now) && e.covers(f) {
				used[i] = true
				first = cmp.Or(first, &entries[i])
			}
		}
		if first == nil {
			open = append(open, f)
		} else {
			accepted = append(accepted, Accepted{Finding: f, Reason: first.reason, Until: first.until})
		}
	}
	for i, e := range entries {
		if e.expired(now) {
			notes = append(notes, fmt.Sprintf("the entry for %s on line %d expired (until %s), and accepts nothing",
				e.check, e.line, e.until))
		} else if !used[i] {
			notes = append(notes, fmt.Sprintf("the entry for %s on line %d is unused: it matches no finding", e.check,
				e.line))
		}
	}
	return open, accepted, notes
}

func (e Acceptance) expired(now time.Time) bool { return e.until != "" && !now.Before(e.expires) }

func (e Acceptance) covers(f Finding) bool {
	if f.Check != e.check {
		return false
	}
	for label, pattern := range e.labels {
		if !pattern.MatchString(f.Labels[label]) {
			return false
		}
	}
	return true
}
