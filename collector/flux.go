package collector

import (
	"context"
	"fmt"

	"cozystack-exporter/flux"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

func declareFlux(c *catalog) starter {
	count := c.gauge("cozystack_helmreleases", "", "HelmReleases watched. A healthy one has no series of its own.")
	checks := c.mirrors(map[check.Name]string{
		check.HelmReleaseDeadlock:          "1 if the release is on a cycle of waits that has closed.",
		check.HelmReleaseDependencyMissing: "1 if dependsOn names a release that does not exist.",
		check.HelmReleaseNeedsAction:       "1 if the release fails for good: immutable_field, strict_schema, force_conflict or no_deployed_releases.",
	})

	present := func(v *flux.Verdict) *outcome {
		o := &outcome{findings: v.Findings, summary: fmt.Sprintf("HelmReleases: %d", v.Releases)}
		o.metrics = func(s *samples) {
			s.add(count, float64(v.Releases))
			s.mirror(v.Findings, checks)
		}
		return o
	}
	return func(_ context.Context, hub *kube.Hub, _ Config) schedule {
		return onChange(flux.NewSource(hub).Read, present)
	}
}
