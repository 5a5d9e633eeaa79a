package collector

import (
	"context"
	"fmt"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/ui/report"
	"cozystack-exporter/platform"
)

func declarePlatform(c *catalog) starter {
	probe := c.gauge("cozystack_apps_api_probe_success", "probe", "1 if apps.cozystack.io passed the probe available, list_kind, resource_version or openapi. Probed every minute.")
	applications := c.gauge("cozystack_applications", "kind", "Applications, counted by the kind label of their HelmReleases.")
	skew := c.gauge("cozystack_component_version_skew", "component", "1 if the core component's image tag differs from the operator's.")
	monitors := c.gauge("cozystack_workload_monitors", "", "WorkloadMonitors watched. An operational one has no series of its own.")
	checks := c.mirrors(map[check.Name]string{
		check.WorkloadNotOperational:   "1 if the WorkloadMonitor says that its workload is not operational.",
		check.CozystackObjectMisplaced: "1 for a Cozystack object other than cozy-system/cozystack.",
	})
	present := func(v *platform.Verdict) *outcome {
		total := 0
		for _, count := range v.Applications {
			total += count
		}
		o := &outcome{findings: v.Findings, notes: v.Notes, notJudged: v.NotJudged}
		o.describe = func(r *report.Report) { r.Cozystack = v.Version }
		o.summary = fmt.Sprintf("applications: %d; WorkloadMonitors: %d; API probes: %d", total, v.WorkloadMonitors, len(v.Probes))
		o.metrics = func(s *samples) {
			for kind, count := range v.Applications {
				s.add(applications, float64(count), kind)
			}
			for name, passed := range v.Probes {
				s.flag(probe, passed, name)
			}
			for component, skewed := range v.Skewed {
				s.flag(skew, skewed, component)
			}
			s.add(monitors, float64(v.WorkloadMonitors))
			s.mirror(v.Findings, checks)
		}
		return o
	}
	return func(ctx context.Context, hub *kube.Hub, _ Config) schedule {
		return onChange(platform.NewSource(ctx, hub).Read, present)
	}
}
