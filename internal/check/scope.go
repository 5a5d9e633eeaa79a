package check

import (
	"encoding/json"
	"errors"
	"io"

	"cozystack-exporter/internal/tenancy"
	"cozystack-exporter/internal/text"
)

// The scopes of a finding.
const (
	TenantScope   = "tenant"
	PlatformScope = "platform"
)

// scopeOf is the tenant's for a warning that concerns only a tenant other than the root.
func scopeOf(f Finding) string {
	if f.Severity == Warning && !f.IsAnswer() && !tenancy.IsPlatform(f.Labels.Namespace()) {
		return TenantScope
	}
	return PlatformScope
}

// Baseline is the identities of the findings that an earlier report had.
type Baseline map[string]bool

const maxBaselineMiB = 64

// ReadBaseline reads a report that any release has written with --output=json.
func ReadBaseline(file io.Reader) (Baseline, error) {
	content, err := text.Read(file, maxBaselineMiB)
	if err != nil {
		return nil, err
	}
	var report struct {
		Status             string
		Findings, Accepted []Cause
	}
	if json.Unmarshal([]byte(content), &report) != nil || report.Status == "" || report.Findings == nil {
		return nil, errors.New("it is not a whole report of --output=json")
	}
	baseline := Baseline{}
	for _, f := range append(report.Findings, report.Accepted...) {
		baseline[f.Identity()] = true
	}
	return baseline, nil
}

// Accept moves the tenants' findings that were there before. What has come to follow from one of them is new.
func (b Baseline) Accept(findings []Finding) (open []Finding, accepted []Accepted) {
	open = make([]Finding, 0, len(findings))
	for _, f := range findings {
		if len(b) > 0 && f.Scope == TenantScope && b[f.Identity()] {
			accepted = append(accepted, Accepted{Finding: f, Reason: "there before"})
		} else {
			open = append(open, f)
		}
	}
	return open, accepted
}
