// Package platform checks Cozystack itself: its aggregated API, its workloads and its components.
package platform

import (
	"context"
	"fmt"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/metric"
)

// Domain declares the collector.
func Domain() domain.Domain {
	return domain.Domain{Name: "platform", Metrics: metrics, Open: open}
}

func open(ctx context.Context, env domain.Env) domain.Source {
	return domain.Source{Read: newSource(ctx, env.Hub).read}
}

var metrics metric.Set

var (
	probeMetric = metrics.Gauge("cozystack_apps_api_probe_success", "probe",
		"1 if apps.cozystack.io passed the probe available, list_kind, resource_version or openapi. "+
			"Probed every minute.")
	applicationsMetric = metrics.Gauge("cozystack_applications", "kind",
		"Applications, counted by the kind label of their HelmReleases.")
	skewMetric = metrics.Gauge("cozystack_component_version_skew", "component",
		"1 if the core component's image tag differs from the operator's.")
	monitorsMetric = metrics.Gauge("cozystack_workload_monitors", "",
		"WorkloadMonitors watched. An operational one has no series of its own.")
)

func (j *judgement) verdict() *domain.Verdict {
	v := j.Verdict
	v.Summary = j.summary()
	v.Metrics = j.sample
	return &v
}

func (j *judgement) summary() string {
	total := 0
	for _, count := range j.applications {
		total += count
	}
	return fmt.Sprintf("applications: %d; WorkloadMonitors: %d; API probes: %d", total, j.monitors, len(j.probes))
}

func (j *judgement) sample(s metric.Samples) {
	for kind, count := range j.applications {
		s.Add(applicationsMetric, float64(count), kind)
	}
	for name, passed := range j.probes {
		s.Flag(probeMetric, passed, name)
	}
	for component, skewed := range j.skewed {
		s.Flag(skewMetric, skewed, component)
	}
	s.Add(monitorsMetric, float64(j.monitors))
}
