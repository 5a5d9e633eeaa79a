// Package report holds the type that the released collector.Set.Report returns.
// A type's package is part of its identity, so it stays here; all other code
// uses internal/ui/report.
package report

import (
	"cozystack-exporter/internal/ui/report"
	"cozystack-exporter/ovn"
)

// Report is the presenters' report, with OVN under its own type.
type Report struct {
	report.Report
	OVN []ovn.Database `json:"ovn,omitempty"`
}
