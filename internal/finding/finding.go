// Package finding holds the types that the released Go API names. A type's
// package is part of its identity, so they stay here; all other code uses
// them through internal/check.
package finding

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Check names a finding, its alert and its runbook.
type Check string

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
	Check    Check    `json:"check"`
	Severity Severity `json:"severity"`
	Labels   Labels   `json:"labels"`
	// Detail states the cause.
	Detail string `json:"detail"`
	// Remedy is shell text: commands, with any advice in comments.
	Remedy string `json:"remedy"`
	// Blocked counts the HelmReleases that wait on a root, and Chain sums them up, nearest first.
	Blocked *int     `json:"blocked,omitempty"`
	Chain   []string `json:"chain,omitempty"`
	// Message is Flux's own text, which can quote values. It is set only on request.
	Message string `json:"message,omitempty"`
	// Since is when a running exporter first saw the finding.
	Since time.Time `json:"since,omitzero"`
}

// Identity stays the same for as long as the same check holds for the same subject.
func (f Finding) Identity() string { return string(f.Check) + " " + f.Labels.String() }
