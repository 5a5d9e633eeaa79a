// Package collector runs each domain on its own schedule, and turns verdicts
// into metrics and the report. A scrape only reads what the last rounds left.
package collector

import (
	"cozystack-exporter/flux"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/files"
	"cozystack-exporter/internal/ui/report"
	"cozystack-exporter/migration"
	"cozystack-exporter/network"
	"cozystack-exporter/ovn"
	"cozystack-exporter/platform"
	"cozystack-exporter/storage"
	"cozystack-exporter/tenants"
	"cozystack-exporter/workloads"
)

func domains() []domain.Domain {
	return []domain.Domain{
		ovn.Domain(),
		network.Domain(),
		tenants.Domain(),
		migration.Domain(),
		flux.Domain(),
		workloads.Domain(),
		storage.Domain(),
		platform.Domain(),
	}
}

// Names lists the collectors.
func Names() []string {
	var names []string
	for _, d := range domains() {
		names = append(names, d.Name)
	}
	return names
}

// Config holds the settings of all collectors.
type Config struct {
	domain.Options
	// KubectlFlags are added to the commands of remedies.
	KubectlFlags []string
	// Files is set if files stand in for the cluster.
	Files *files.Cluster
	// Tenant, if set, narrows the report to that tenant and those below it.
	Tenant string
	// Policy says which findings are accepted, and which change the exit status.
	Policy report.Policy
}
