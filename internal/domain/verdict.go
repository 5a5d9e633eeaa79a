package domain

import (
	"regexp"
	"strings"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/table"
)

// Verdict is what a domain makes of a cluster at one moment.
type Verdict struct {
	// Summary says in a few words what was judged.
	Summary  string
	Findings []check.Finding
	Gaps     []Gap
	Pending  []Work
	// Excuses are things that fail on purpose, or for a change that is under way.
	// A finding of another domain that needs one of them is no finding.
	Excuses []check.Thing
	// Doubt says why the verdict, though it stands, must not pass. It gives exit status 3.
	Doubt string
	// AnyCluster is true if all that it saw is in every Kubernetes, so that it does not show this to be the right one.
	AnyCluster bool
	// Expires is when time alone changes the verdict, or zero.
	Expires time.Time
	Facts   Facts

	// Metrics, Tables and Glance run when somebody asks, so that a change costs nothing that
	// nobody looks at. The watches have moved on by then: they must read only what
	// the verdict owns. Each may be nil.
	Metrics func(metric.Samples)
	Tables  func() []*table.Table
	Glance  func() Glance
	// Say is nil if the domain has none about nodes.
	Say *Say
}

// Gap is something that is left out by design, or that is not in the files.
// What cannot be read is an error instead, and what is damaged a finding.
type Gap struct {
	// Area names a whole part of the domain in a word or two. The headline lists it.
	Area string
	// Objects is how many single objects are left out. The headline counts them.
	Objects int
	// Namespace is set if they are all in one.
	Namespace string
	// Note says what is left out, and why.
	Note string
}

// Work is a change that is under way, and no fault yet.
type Work struct {
	// Kind is the noun by which the headline counts it, such as "release".
	Kind    string
	Subject kube.Key
	// Deadline is when it becomes a finding. It is zero if the objects do not say when it began.
	Deadline time.Time
	// Rendered is when a release was made, if another release renders it.
	Rendered time.Time
}

// Sync is the kind of work by which a copy of a volume catches up.
const Sync = "sync"

// Count counts work by its kind.
func Count(pending []Work) map[string]int {
	counts := map[string]int{}
	for _, work := range pending {
		counts[work.Kind]++
	}
	return counts
}

// Facts are the fields of the report that one domain knows for all.
type Facts struct {
	// Version is the one that Cozystack's core should run. Rolling names the components that
	// ask for it, but still have older pods. Those that ask for another are findings.
	Version  string
	Rolling  []string
	Releases *Releases
	// OVN is that domain's own account of its databases, and Databases the same for a person.
	OVN       any
	Databases func() []*table.Table
	// Applications lists those of all tenants, and HasNamespace reports whether one exists.
	Applications func() []Application
	HasNamespace func(name string) bool
}

// Application is one of a tenant's, with its state.
type Application struct {
	check.Hit
	Nodes []string `json:"nodes"`
	// Reason names the pod, the node and the cause, unless all is well.
	Reason string `json:"reason,omitempty"`
}

var wordBoundary = regexp.MustCompile(`([A-Za-z])([A-Z][a-z])`)

// ReleaseNames are the two ways in which Cozystack names an application's release after its kind.
func (a Application) ReleaseNames() []string {
	return []string{
		strings.ToLower(a.Kind) + "-" + a.Name,
		strings.ToLower(wordBoundary.ReplaceAllString(a.Kind, "$1-$2")) + "-" + a.Name,
	}
}

// TableOf lists applications, those with trouble first.
func TableOf(applications []Application) *table.Table {
	t := table.New("applications", "Applications", "TENANT", "KIND", "NAME", "STATE", "NODES")
	for _, a := range applications {
		t.Add(a.State != check.Up, a.Namespace, a.Kind, a.Name, a.State, check.List(a.Nodes)).Aliases = a.ReleaseNames()
	}
	return t.TroubleFirst()
}

// Releases counts HelmReleases.
type Releases struct {
	Ready int `json:"ready"`
	Total int `json:"total"`
}

// Add records findings.
func (v *Verdict) Add(findings ...check.Finding) { v.Findings = append(v.Findings, findings...) }

// ExpireBy notes a time at which the verdict changes by itself.
func (v *Verdict) ExpireBy(deadline time.Time) {
	if v.Expires.IsZero() || deadline.Before(v.Expires) {
		v.Expires = deadline
	}
}

// Await records work in progress, which is a finding after its deadline.
func (v *Verdict) Await(kind string, subject kube.Key, deadline time.Time) {
	v.Pending = append(v.Pending, Work{Kind: kind, Subject: subject, Deadline: deadline})
	v.ExpireBy(deadline)
}

// Note records gaps that are too small for the headline.
func (v *Verdict) Note(notes ...string) {
	for _, note := range notes {
		v.Gaps = append(v.Gaps, Gap{Note: note})
	}
}

// LeaveOut records that a whole area is not judged.
func (v *Verdict) LeaveOut(area, why string) {
	v.Gaps = append(v.Gaps, Gap{Area: area, Note: area + " not judged: " + why})
}

// LeaveOutObjects records that some objects are not judged. The note may be empty.
func (v *Verdict) LeaveOutObjects(count int, note string) {
	if count > 0 {
		v.Gaps = append(v.Gaps, Gap{Objects: count, Note: note})
	}
}

// Memo keeps a verdict for as long as neither the views behind it nor the time change it.
type Memo struct {
	revision uint64
	verdict  *Verdict
}

// Get returns the verdict for a revision that kube.Sync gave, judging anew if it must.
func (m *Memo) Get(revision uint64, now time.Time, judge func() *Verdict) *Verdict {
	if m.verdict == nil || m.revision != revision || m.verdict.ExpiredAt(now) {
		m.verdict = judge()
		m.revision = revision
	}
	return m.verdict
}

// Forget is for a change in something that no view holds.
func (m *Memo) Forget() { m.verdict = nil }

// ExpiredAt reports whether time alone has changed the verdict.
func (v *Verdict) ExpiredAt(now time.Time) bool { return !v.Expires.IsZero() && now.After(v.Expires) }
