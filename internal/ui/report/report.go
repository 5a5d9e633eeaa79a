// Package report is what the collectors know at one moment, as text, JSON or a page.
package report

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/table"
)

// The states of a collector.
const (
	OK     = "ok"
	Absent = "absent"
	Failed = "failed"
)

// The exit statuses for a warning, for a critical finding, and for when the exporter could not tell.
const (
	ExitWarning  = 1
	ExitCritical = 2
	ExitUnknown  = 3
)

// Report is the document behind --once, /report.json and the status page.
type Report struct {
	// Status is "ok", "warning", "critical" or "unknown".
	Status      string               `json:"status"`
	Headline    string               `json:"headline"`
	GeneratedAt time.Time            `json:"generated_at"`
	Collectors  map[string]Collector `json:"collectors"`
	Findings    []check.Finding      `json:"findings"`
	Accepted    []check.Accepted     `json:"accepted"`
	// AcceptNotes name the accepted entries that have expired or match nothing.
	AcceptNotes []string `json:"accept_notes,omitempty"`
	Changes     []Change `json:"changes,omitempty"`
	// Tenant is set if the report is narrowed to one. Applications are then its own, and those below it.
	Tenant       string               `json:"tenant,omitempty"`
	Applications []domain.Application `json:"applications,omitzero"`
	// Refusal says why the question that was asked has no answer.
	Refusal string `json:"-"`
	// Without is set if nodes were asked about.
	Without *Without `json:"without_nodes,omitempty"`
	// CannotTell says why working collectors leave the status unknown.
	CannotTell []string `json:"cannot_tell,omitempty"`
	// Unread names the files in which nothing was recognised.
	Unread []string `json:"files_not_read,omitempty"`
	// Files says what was read, if files were judged.
	Files string `json:"files,omitempty"`
	// Cozystack is the version that all of its core runs, if there is one.
	Cozystack string `json:"cozystack_version,omitempty"`
	// Behind names the core components that keep it from being known.
	Behind   []string         `json:"-"`
	Releases *domain.Releases `json:"releases,omitempty"`
	// OVN is the domain's own account of its databases, and Databases the same for a person.
	OVN       any            `json:"ovn,omitempty"`
	Databases []*table.Table `json:"-"`
	Tables    []*table.Table `json:"tables,omitempty"`

	policy Policy
	areas  []areaLine
	// roots has the identity of each open finding that others follow from.
	roots map[string]bool
}

// Change is something that happened while the exporter was running.
type Change struct {
	Time time.Time `json:"time"`
	// Change is "found" or "cleared" for a finding, or the new state of a collector.
	Change    string       `json:"change"`
	Collector string       `json:"collector"`
	Check     check.Name   `json:"check,omitempty"`
	Labels    check.Labels `json:"labels,omitempty"`
}

// Policy is what the operator has said about findings.
type Policy struct {
	Accept []check.Acceptance
	// FailOn is the least severity that changes the exit status; by default a warning.
	FailOn check.Severity
	// PlatformOnly keeps the findings of tenants from changing it.
	PlatformOnly bool
	Baseline     check.Baseline
}

// Collector is the outcome of a collector's last round.
type Collector struct {
	State string `json:"state"`
	// Error says why the state is not ok.
	Error string `json:"error,omitempty"`
	// Summary says what was judged, and Notes what could not be.
	Summary    string   `json:"summary,omitempty"`
	Notes      []string `json:"notes,omitempty"`
	AgeSeconds float64  `json:"age_seconds"`
	// NotJudged counts the objects that are left out by design, and InProgress
	// those that are on their way, by the noun for them.
	NotJudged  int            `json:"not_judged,omitempty"`
	InProgress map[string]int `json:"in_progress,omitempty"`
	// Pending names what InProgress counts.
	Pending []Work `json:"pending,omitempty"`
	// Unchecked names what may well be installed, but was out of sight: the collector itself, or a part.
	Unchecked []string `json:"unchecked,omitempty"`
}

// Work is a change that is under way. Past its deadline it is a finding.
type Work struct {
	Kind      string    `json:"kind"`
	Subject   string    `json:"subject"`
	Deadline  time.Time `json:"deadline,omitzero"`
	Namespace string    `json:"-"`
	Rendered  time.Time `json:"-"`
}

// AddPending lists and counts work in progress.
func (c *Collector) AddPending(pending []domain.Work) {
	if c.InProgress == nil {
		c.InProgress = map[string]int{}
	}
	for _, work := range pending {
		c.InProgress[work.Kind]++
		c.Pending = append(c.Pending, Work{
			Kind:      work.Kind,
			Subject:   check.Label(work.Subject.String()),
			Deadline:  work.Deadline.UTC(),
			Namespace: work.Subject.Namespace,
			Rendered:  work.Rendered,
		})
	}
}

func (c Collector) pendingNames() []string {
	names := make([]string, len(c.Pending))
	for i, work := range c.Pending {
		names[i] = work.Subject
	}
	return names
}

// AllPending lists the work in progress of all collectors.
func (r *Report) AllPending() (all []Work) {
	for _, name := range r.names() {
		all = append(all, r.Collectors[name].Pending...)
	}
	return all
}

// AddGap files a gap under the three fields that the JSON has for it.
func (c *Collector) AddGap(gap domain.Gap) {
	c.NotJudged += gap.Objects
	if gap.Area != "" {
		c.Unchecked = append(c.Unchecked, gap.Area)
	}
	if gap.Note != "" {
		c.Notes = append(c.Notes, check.Sentence(gap.Note))
	}
}

// AddFacts takes what one domain knows for all.
func (r *Report) AddFacts(facts domain.Facts) {
	r.Cozystack = cmp.Or(facts.Version, r.Cozystack)
	r.Behind = append(r.Behind, facts.Rolling...)
	r.Releases = cmp.Or(facts.Releases, r.Releases)
	if facts.OVN != nil {
		r.OVN = facts.OVN
		r.Databases = facts.Databases()
	}
}

// Finish sets the accepted findings aside, and gives the verdict.
func (r *Report) Finish(policy Policy, now time.Time) {
	r.Findings, r.Accepted, r.AcceptNotes = check.Accept(policy.Accept, r.Findings, now)
	var before []check.Accepted
	r.Findings, before = policy.Baseline.Accept(r.Findings)
	r.Accepted = append(r.Accepted, before...)
	r.policy = policy
	r.roots = rootsAmong(r.Findings)
	r.settleVersion()
	switch {
	case r.count(check.Critical) > 0:
		r.Status = "critical"
	case r.has(Failed) || !r.has(OK) || r.Refusal != "" || len(r.CannotTell) > 0:
		r.Status = "unknown"
	case r.count(check.Warning) > 0:
		r.Status = "warning"
	default:
		r.Status = "ok"
	}
	r.Headline = r.headline()
	r.settleAnswer()
}

// settleVersion withdraws the version while a component is behind. One whose skew is accepted is pinned on purpose.
func (r *Report) settleVersion() {
	for _, f := range r.Findings {
		if f.Check == check.ComponentVersionSkew {
			r.Behind = append(r.Behind, f.Labels["component"])
		}
	}
	if len(r.Behind) > 0 {
		r.Cozystack = ""
	}
}

// ExitStatus follows the convention of Nagios plugins.
func (r *Report) ExitStatus() int {
	switch {
	case r.Status == "critical":
		return ExitCritical
	case r.Status == "unknown":
		return ExitUnknown
	case slices.ContainsFunc(r.Findings, r.Counts):
		return ExitWarning
	default:
		return 0
	}
}

// Counts reports whether an open finding changes the exit status.
func (r *Report) Counts(f check.Finding) bool {
	rank := func(s check.Severity) int { return slices.Index(check.Severities(), s) }
	graveEnough := rank(f.Severity) <= rank(cmp.Or(r.policy.FailOn, check.Warning))
	return graveEnough && (!r.policy.PlatformOnly || f.Scope != check.TenantScope)
}

// count leaves out what is folded under a root, which is at least as grave.
func (r *Report) count(severity check.Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity && !r.isFolded(f) {
			n++
		}
	}
	return n
}

func (r *Report) has(state string) bool { return len(r.named(state)) > 0 }

// names puts ovn first, as the collector that matters most.
func (r *Report) names() []string {
	names := slices.Sorted(maps.Keys(r.Collectors))
	if i := slices.Index(names, "ovn"); i > 0 {
		names = slices.Insert(slices.Delete(names, i, i+1), 0, "ovn")
	}
	return names
}

func (r *Report) named(state string) []string {
	return slices.DeleteFunc(r.names(), func(name string) bool { return r.Collectors[name].State != state })
}

// Blindness says in one line why nothing at all could be judged. It is empty if something was.
func (r *Report) Blindness() string {
	if r.has(OK) {
		return r.Refusal
	}
	culprits := r.named(Failed)
	if len(culprits) == 0 {
		culprits = r.names()
	}
	var causes []string
	for _, name := range culprits {
		if cause := r.Collectors[name].Error; !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	return strings.Join(causes, "; ")
}

// WriteJSON writes the report as one JSON document.
func (r *Report) WriteJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// FirstError says why the first collector that cannot see cannot.
func (r *Report) FirstError() string {
	if len(r.CannotTell) > 0 && !r.has(Failed) {
		return r.CannotTell[0]
	}
	if culprits := append(r.named(Failed), r.named(Absent)...); len(culprits) > 0 {
		return cmp.Or(r.Refusal, culprits[0]+": "+r.Collectors[culprits[0]].Error)
	}
	return r.Refusal
}

// AllFindings lists the open findings, and then the accepted ones, which alert all the same.
func (r *Report) AllFindings() []check.Finding {
	all := slices.Clone(r.Findings)
	for _, a := range r.Accepted {
		all = append(all, a.Finding)
	}
	return all
}
