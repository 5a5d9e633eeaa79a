package collector

import (
	"context"
	"fmt"

	"cozystack-exporter/internal/finding"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/platform"
)

func declarePlatform(c *catalog) starter {
	probe := c.gauge("cozystack_apps_api_probe_success", "probe", "1 if apps.cozystack.io passed the probe available, list_kind, resource_version or openapi. Probed every minute.")
	applications := c.gauge("cozystack_applications", "kind", "Applications, counted by the kind label of their HelmReleases.")
	skew := c.gauge("cozystack_component_version_skew", "component", "1 if the core component's image tag differs from the operator's.")
	monitors := c.gauge("cozystack_workload_monitors", "", "WorkloadMonitors watched. An operational one has no series of its own.")
	checks := map[finding.Check]*metric{
		finding.WorkloadNotOperational:   c.gauge("cozystack_workload_not_operational", "workload_namespace workload", "1 if the WorkloadMonitor says that its workload is not operational."),
		finding.CozystackObjectMisplaced: c.gauge("cozystack_object_misplaced", "object_namespace object", "1 for a Cozystack object other than cozy-system/cozystack."),
	}

	present := func(v *platform.Verdict) *outcome {
		o := &outcome{findings: v.Findings, notes: v.Notes}
		total := 0
		for kind, count := range v.Applications {
			o.add(applications, float64(count), kind)
			total += count
		}
		for name, passed := range v.Probes {
			o.flag(probe, passed, name)
		}
		for component, skewed := range v.Skewed {
			o.flag(skew, skewed, component)
		}
		o.add(monitors, float64(v.WorkloadMonitors))
		o.mirror(v.Findings, checks)
		o.summary = fmt.Sprintf("applications: %d; WorkloadMonitors: %d; API probes: %d", total, v.WorkloadMonitors, len(v.Probes))
		return o
	}
	return func(ctx context.Context, hub *kube.Hub, _ Config) schedule {
		return every(watchInterval, platform.NewSource(ctx, hub).Read, present)
	}
}
