package collector

import (
	"context"
	"fmt"

	"cozystack-exporter/internal/finding"
	"cozystack-exporter/internal/flux"
	"cozystack-exporter/internal/kube"
)

func declareFlux(c *catalog) starter {
	const release = "release_namespace release"
	count := c.gauge("cozystack_helmreleases", "", "HelmReleases watched. A healthy one has no series of its own.")
	checks := map[finding.Check]*metric{
		finding.HelmReleaseDeadlock:          c.gauge("cozystack_helmrelease_deadlock", release, "1 if the release is on a cycle of waits, and some member of it is not Ready."),
		finding.HelmReleaseDependencyMissing: c.gauge("cozystack_helmrelease_dependency_missing", release, "1 if dependsOn names a release that does not exist."),
		finding.HelmReleaseNeedsAction: c.gauge("cozystack_helmrelease_needs_action", release+" cause",
			"1 if the release fails for good: immutable_field, strict_schema, force_conflict or no_deployed_releases."),
		finding.UpgradeHazard: c.gauge("cozystack_upgrade_hazard", release+" hazard",
			"1 for force_with_ssa, latent_deadlock, kubernetes_too_old, deprecated_vm_profile or foundationdb_image_type. The release is empty for the cluster itself."),
	}

	present := func(v *flux.Verdict) *outcome {
		o := &outcome{findings: v.Findings, summary: fmt.Sprintf("HelmReleases: %d", v.Releases)}
		o.add(count, float64(v.Releases))
		o.mirror(v.Findings, checks)
		return o
	}
	return func(_ context.Context, hub *kube.Hub, _ Config) schedule {
		return every(watchInterval, flux.NewSource(hub).Read, present)
	}
}
