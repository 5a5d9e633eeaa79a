package collector

import (
	"context"
	"fmt"

	"cozystack-exporter/flux"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/ui/report"
)

func declareFlux(c *catalog) starter {
	count := c.gauge("cozystack_helmreleases", "", "HelmReleases watched. One that is healthy, or merely waits, has no series of its own.")
	ready := c.gauge("cozystack_helmreleases_ready", "", "HelmReleases whose Ready condition is True.")
	inProgress := c.gauge("cozystack_helmreleases_in_progress", "", "HelmReleases that have not failed and are within their time, and those that wait only on such.")
	blocking := c.gauge("cozystack_helmrelease_blocking", "release_namespace release", "HelmReleases that are not Ready and wait on this root, however indirectly.")
	checks := c.mirrors(map[check.Name]string{
		check.HelmReleaseDeadlock:          "1 if the release is on a cycle of releases that all wait for each other.",
		check.HelmReleaseDependencyMissing: "1 if dependsOn names a release that does not exist.",
		check.HelmReleaseNeedsAction:       "1 if the release fails for good: immutable_field, strict_schema, force_conflict or no_deployed_releases.",
		check.HelmReleaseStuck:             "1 if the release is the root of its trouble, and no other check explains it. The runbook lists the causes.",
		check.SourceNotReady:               "1 if the Flux source or the PackageSource fails.",
		check.PackageBlocked:               "1 if the Package is not Ready, and no source or other Package explains it.",
	})
	present := func(v *flux.Verdict) *outcome {
		o := &outcome{findings: v.Findings, notes: v.Notes, notJudged: v.NotJudged, inProgress: v.InProgress, tables: v.Tables}
		o.summary = fmt.Sprintf("HelmReleases: %d, of which %d Ready", v.Releases, v.Ready)
		o.describe = func(r *report.Report) { r.Releases = &report.Releases{Ready: v.Ready, Total: v.Releases} }
		o.metrics = func(s *samples) {
			s.add(count, float64(v.Releases))
			s.add(ready, float64(v.Ready))
			s.add(inProgress, float64(v.InProgress["release"]))
			s.mirror(v.Findings, checks)
			for _, f := range v.Findings {
				if f.Labels["release"] != "" {
					addIfKnown(s, blocking, f.Blocked, f.Labels["release_namespace"], f.Labels["release"])
				}
			}
		}
		return o
	}
	return func(_ context.Context, hub *kube.Hub, config Config) schedule {
		return onChange(flux.NewSource(hub, config.Messages).Read, present)
	}
}
