package check

import "time"

// The checks of the flux collector.
const (
	HelmReleaseDeadlock          Name = "HelmReleaseDeadlock"
	HelmReleaseDependencyMissing Name = "HelmReleaseDependencyMissing"
	HelmReleaseNeedsAction       Name = "HelmReleaseNeedsAction"
	UpgradeHazard                Name = "UpgradeHazard"
)

func fluxChecks() []Definition {
	return []Definition{
		{
			Name: HelmReleaseDeadlock, Severity: Warning, Wait: 20 * time.Minute, Labels: "release_namespace release",
			Gauge: "cozystack_helmrelease_deadlock", Condition: "== 1",
			Summary:     "HelmReleases wait for each other.",
			Description: "<release_namespace>/<release> is on a cycle of waits that no retry will end.",
			Subject:     "<release_namespace>/<release>",
		},
		{
			Name: HelmReleaseDependencyMissing, Severity: Warning, Wait: 15 * time.Minute, Labels: "release_namespace release",
			Gauge: "cozystack_helmrelease_dependency_missing", Condition: "== 1",
			Summary:     "A HelmRelease depends on one that does not exist.",
			Description: "<release_namespace>/<release> cannot be installed or upgraded until its dependsOn is met.",
			Subject:     "<release_namespace>/<release>",
		},
		{
			Name: HelmReleaseNeedsAction, Severity: Warning, Wait: 15 * time.Minute, Labels: "release_namespace release cause",
			Gauge: "cozystack_helmrelease_needs_action", Condition: "== 1",
			Summary:     "A HelmRelease fails in a way that no retry will heal.",
			Description: "<release_namespace>/<release> fails with the cause <cause>.",
			Subject:     "<release_namespace>/<release>",
		},
		{
			Name: UpgradeHazard, Severity: Informational, Wait: 30 * time.Minute, Labels: "release_namespace release hazard",
			Gauge: "cozystack_upgrade_hazard", Condition: "== 1",
			Summary:     "Something works today, but will fail in an upgrade.",
			Description: "{{ if $labels.release }}<release_namespace>/<release>{{ else }}The cluster{{ end }} has the hazard <hazard>.",
			Subject:     "<hazard>/<release_namespace>/<release>",
		},
	}
}
