// Package report is what the collectors know at one moment, as text, JSON or a page.
package report

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/finding"
	"cozystack-exporter/ovn"
)

// The states of a collector.
const (
	OK     = "ok"
	Absent = "absent"
	Failed = "failed"
)

// ExitUnknown is the exit status when the exporter could not tell.
const ExitUnknown = 3

// Report is the document behind --once, /report.json and the status page.
type Report struct {
	// Status is "ok", "warning", "critical" or "unknown".
	Status      string               `json:"status"`
	GeneratedAt time.Time            `json:"generated_at"`
	Collectors  map[string]Collector `json:"collectors"`
	Findings    []finding.Finding    `json:"findings"`
	OVN         []ovn.Database       `json:"ovn,omitempty"`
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
}

// Finish sorts the findings and sets the status.
func (r *Report) Finish() {
	r.Findings = append([]finding.Finding{}, r.Findings...)
	finding.Sort(r.Findings)
	switch {
	case r.count(finding.Critical) > 0:
		r.Status = "critical"
	case r.has(Failed) || !r.has(OK):
		r.Status = "unknown"
	case r.count(finding.Warning) > 0:
		r.Status = "warning"
	default:
		r.Status = "ok"
	}
}

// ExitStatus follows the convention of Nagios plugins.
func (r *Report) ExitStatus() int {
	return slices.Index([]string{"ok", "warning", "critical", "unknown"}, r.Status)
}

func (r *Report) count(severity finding.Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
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
		return ""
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
