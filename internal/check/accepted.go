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

// Accept moves the findings that an entry covers, and with a root all that follows from it alone,
// unless that is critical. The notes name the entries that covered none.
func Accept(
	entries []Acceptance, findings []Finding, now time.Time,
) (open []Finding, accepted []Accepted, notes []string) {
	open = make([]Finding, 0, len(findings))
	accepted = []Accepted{}
	covering, used := coverage(entries, findings, now)
	for _, f := range findings {
		if entry := entryFor(&f, covering); entry == nil {
			open = append(open, f)
		} else {
			accepted = append(accepted, Accepted{Finding: f, Reason: entry.reason, Until: entry.until})
		}
	}
	return open, accepted, notesOn(entries, used, now)
}

// coverage gives the first entry that covers each finding, by its identity.
func coverage(entries []Acceptance, findings []Finding, now time.Time) (covering map[string]*Acceptance, used []bool) {
	covering = map[string]*Acceptance{}
	used = make([]bool, len(entries))
	for _, f := range findings {
		for i, e := range entries {
			if !e.expired(now) && e.covers(f) {
				used[i] = true
				covering[f.Identity()] = cmp.Or(covering[f.Identity()], &entries[i])
			}
		}
	}
	return covering, used
}

// entryFor is nil for a finding that stays open. Its cause is then a root that does too, if there is one.
func entryFor(f *Finding, covering map[string]*Acceptance) *Acceptance {
	if len(covering) == 0 {
		return nil
	}
	if own := covering[f.Identity()]; own != nil {
		return own
	}
	for i, root := range f.Roots {
		if covering[root.Identity()] == nil {
			f.CausedBy = &f.Roots[i]
			return nil
		}
	}
	if f.CausedBy == nil || f.Severity == Critical {
		return nil
	}
	return covering[f.CausedBy.Identity()]
}

func notesOn(entries []Acceptance, used []bool, now time.Time) (notes []string) {
	for i, e := range entries {
		if e.expired(now) {
			notes = append(notes, fmt.Sprintf("the entry for %s on line %d expired (until %s), and accepts nothing",
				e.check, e.line, e.until))
		} else if !used[i] {
			notes = append(notes, fmt.Sprintf("the entry for %s on line %d is unused: it matches no finding", e.check,
				e.line))
		}
	}
	return notes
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
