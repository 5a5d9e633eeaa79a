package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
)

// Phrases and groupings that the text and the page share.

// headline gives the verdict, and says what it leaves out.
func (r *Report) headline() string {
	var found []string
	for _, severity := range check.Severities() {
		if n := r.count(severity); n > 0 {
			found = append(found, check.Count(n, nounFor(severity)))
		}
	}
	if symptoms := r.countFolded(); symptoms > 0 {
		found = append(found, "with "+check.Count(symptoms, "symptom"))
	}
	found = append(found, r.CannotTell...)
	if r.Refusal != "" {
		found = append(found, r.Refusal)
	}
	if failed := r.named(Failed); len(failed) > 0 {
		found = append(found, "cannot see "+strings.Join(failed, ", "))
	} else if !r.has(OK) {
		found = append(found, "nothing to watch")
	}
	verdict := strings.ToUpper(r.Status)
	omissions := r.omissions()
	switch {
	case len(omissions) == 0:
		return verdict + ": " + cmp.Or(strings.Join(found, ", "), "no findings")
	case r.Status == OK:
		return verdict + ", but " + strings.Join(append(omissions, found...), ", ")
	default:
		return verdict + ": " + strings.Join(found, ", ") + "; " + strings.Join(omissions, ", ")
	}
}

func (r *Report) countFolded() (n int) {
	for _, f := range r.Findings {
		if r.isFolded(f) {
			n++
		}
	}
	return n
}

func (r *Report) countWaived() (n int) {
	for _, f := range r.Findings {
		if r.policy.PlatformOnly && f.Scope == check.TenantScope {
			n++
		}
	}
	return n
}

func nounFor(severity check.Severity) string {
	if severity == check.Warning {
		return "warning"
	}
	return string(severity) + " finding"
}

func (r *Report) omissions() (parts []string) {
	notJudged := 0
	unchecked := []string(nil)
	for _, name := range r.names() {
		notJudged += r.Collectors[name].NotJudged
		unchecked = append(unchecked, r.Collectors[name].Unchecked...)
	}
	if notJudged > 0 {
		parts = append(parts, check.Count(notJudged, "object")+" not judged")
	}
	if len(r.Unread) > 0 {
		parts = append(parts, check.Count(len(r.Unread), "file")+" not read")
	}
	parts = append(parts, r.inProgress()...)
	if waived := r.countWaived(); waived > 0 {
		parts = append(parts, check.Count(waived, "finding")+" of tenants not counted")
	}
	if len(r.Accepted) > 0 {
		parts = append(parts, check.Count(len(r.Accepted), "finding")+" accepted")
	}
	if last := len(unchecked) - 1; last > 0 {
		unchecked = []string{strings.Join(unchecked[:last], ", ") + " and " + unchecked[last]}
	}
	if len(unchecked) > 0 {
		parts = append(parts, unchecked[0]+" not checked")
	}
	return parts
}

// inProgress has a phrase for each kind of work that is under way.
func (r *Report) inProgress() (phrases []string) {
	for _, name := range r.names() {
		work := r.Collectors[name].InProgress
		for _, noun := range slices.Sorted(maps.Keys(work)) {
			phrases = append(phrases, check.Count(work[noun], noun)+" in progress")
		}
	}
	return phrases
}

// collectorRow is one or more collectors as a person should see them. Those that
// cannot see for one reason stand together, so that the reason is said once.
type collectorRow struct {
	Collector
	Names string
	// Word is the state, or for a working collector the severity of its worst finding.
	Word string
}

func (r *Report) collectorRows() (all []collectorRow) {
	for _, name := range r.names() {
		c := r.Collectors[name]
		if len(c.Pending) > 0 {
			c.Notes = append(slices.Clone(c.Notes), "in progress: "+check.List(c.pendingNames()))
		}
		if i := slices.IndexFunc(all, func(s collectorRow) bool {
			return s.Error != "" && s.Error == c.Error && s.State == c.State
		}); i >= 0 {
			all[i].Names += ", " + name
		} else {
			all = append(all, collectorRow{Collector: c, Names: name, Word: cmp.Or(r.worstOf(name), c.State)})
		}
	}
	return all
}

func (r *Report) worstOf(collector string) string {
	for _, f := range r.Findings {
		if d, _ := check.Lookup(f.Check); f.Severity != check.Informational &&
			cmp.Or(f.Labels["collector"], d.Collector) == collector {
			return string(f.Severity)
		}
	}
	return ""
}

// weightOf tells a remedy's warnings and advice from its commands.
func weightOf(step check.Step) string {
	switch {
	case step.Command != "":
		return "command"
	case strings.HasPrefix(step.Advice, "WARNING"):
		return "danger"
	default:
		return "advice"
	}
}

func (c Change) String() string {
	if c.Check == "" {
		states := map[string]string{OK: "can see", Absent: "finds its subject not installed", Failed: "cannot see"}
		return "the " + c.Collector + " collector " + states[c.Change]
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", c.Change, c.Check, c.Labels))
}
