package check

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Name names a finding, its alert and its runbook.
type Name string

// Severity says how soon a person must act. The values are ones that Alerta accepts.
type Severity string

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
	Check    Name     `json:"check"`
	Severity Severity `json:"severity"`
	Labels   Labels   `json:"labels"`
	// Scope says whose trouble it is.
	Scope string `json:"scope"`
	// Detail states the cause.
	Detail string `json:"detail"`
	// Steps say what to do. Remedy is the same as one script, with the advice in comments.
	Steps  []Step `json:"steps"`
	Remedy string `json:"remedy"`
	// Blocked counts the HelmReleases that wait on a root, and Chain sums them up, nearest first.
	Blocked *int     `json:"blocked,omitempty"`
	Chain   []string `json:"chain,omitempty"`
	// CausedBy is the root that it follows from. Roots has all of them, if there are several.
	CausedBy *Cause  `json:"caused_by,omitempty"`
	Roots    []Cause `json:"-"`
	// Hits are the applications that it takes down, or leaves degraded.
	Hits []Hit `json:"hits,omitempty"`
	// A finding follows from those that are About something that it Needs.
	About []Thing `json:"-"`
	Needs []Thing `json:"-"`
	// HoldsUp, if set, says whether it holds up something of a tenant or those below it, and something of anyone else.
	HoldsUp func(tenant string) (own, others bool) `json:"-"`
	// Message is Flux's own text, which can quote values. It is set only on request.
	Message string `json:"message,omitempty"`
	// Since is when a running exporter first saw the finding.
	Since time.Time `json:"since,omitzero"`
}

// Identity stays the same for as long as the same check holds for the same subject.
func (f Finding) Identity() string { return string(f.Check) + " " + f.Labels.String() }

// The severities.
const (
	Critical      Severity = "critical"
	Warning       Severity = "warning"
	Informational Severity = "informational"
)

// Severities lists them worst first.
func Severities() []Severity { return []Severity{Critical, Warning, Informational} }

// New returns a finding whose remedy is the given steps.
func New(name Name, labels Labels, detail string, steps ...Step) Finding {
	clean := make(Labels, len(labels))
	for label, value := range labels {
		clean[label] = Label(value)
	}
	f := Finding{
		Check:    name,
		Severity: index()[name].Severity,
		Labels:   clean,
		Detail:   Sentence(detail),
		Steps:    steps,
		Remedy:   scriptOf(steps),
	}
	f.Scope = scopeOf(f)
	return f
}

// NotJudged returns the finding for something that a check needs and cannot use.
// The reason is one word from a fixed list; the detail says what follows from it.
func NotJudged(collector, subject, reason, detail string, steps ...Step) Finding {
	return New(ObjectNotJudged, Labels{"collector": collector, "subject": subject, "reason": reason}, detail, steps...)
}

// MissingCRD returns the finding for a resource that something installed needs, and that is not served.
func MissingCRD(collector, crd, detail string) Finding {
	return NotJudged(collector, crd, "missing", detail,
		Advice(
			"See whether it was deleted. An upgrade of the release that ships it brings it back, but not its objects."),
		Command("kubectl get crd %s", crd))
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
		if f.IsAnswer() { // which is what was asked
			order[1] = -1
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

// Namespace is the one that the labels say a finding is about. It is empty for what belongs to the whole cluster.
func (l Labels) Namespace() string {
	for name, value := range l {
		if strings.HasSuffix(name, "_namespace") {
			return value
		}
	}
	if namespace, _, namespaced := strings.Cut(l["subject"], "/"); namespaced {
		return namespace
	}
	return ""
}

var placePattern = regexp.MustCompile(`<\w+>`)

// Subject names what a finding is about, in the few words of its alert.
func (f Finding) Subject() string {
	subject := placePattern.ReplaceAllStringFunc(index()[f.Check].Subject, func(place string) string {
		return f.Labels[strings.Trim(place, "<>")]
	})
	return strings.Trim(subject, "/")
}
