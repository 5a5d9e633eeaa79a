package check

import "time"

// The checks of the flux collector.
const (
	HelmReleaseDeadlock          Name = "HelmReleaseDeadlock"
	HelmReleaseDependencyMissing Name = "HelmReleaseDependencyMissing"
	HelmReleaseNeedsAction       Name = "HelmReleaseNeedsAction"
	HelmReleaseStuck             Name = "HelmReleaseStuck"
	SourceNotReady               Name = "SourceNotReady"
	PackageBlocked               Name = "PackageBlocked"
	UpgradeHazard                Name = "UpgradeHazard"
)

func fluxChecks() []Definition {
	return []Definition{
		{
			Name:        HelmReleaseDeadlock,
			Severity:    Warning,
			Root:        true,
			Wait:        20 * time.Minute,
			Labels:      "release_namespace release",
			Gauge:       "cozystack_helmrelease_deadlock",
			Condition:   "== 1",
			Help:        "1 if the release is on a cycle of releases that all wait for each other.",
			Summary:     "HelmReleases wait for each other.",
			Description: "<release_namespace>/<release> is on a cycle of waits that no retry will end.",
			Subject:     "<release_namespace>/<release>",
		},
		{
			Name:        HelmReleaseDependencyMissing,
			Severity:    Warning,
			Root:        true,
			Wait:        15 * time.Minute,
			Labels:      "release_namespace release",
			Gauge:       "cozystack_helmrelease_dependency_missing",
			Condition:   "== 1",
			Help:        "1 if dependsOn names a release that does not exist.",
			Summary:     "A HelmRelease depends on one that does not exist.",
			Description: "<release_namespace>/<release> cannot be installed or upgraded until its dependsOn is met.",
			Subject:     "<release_namespace>/<release>",
		},
		{
			Name:        HelmReleaseNeedsAction,
			Severity:    Warning,
			Root:        true,
			Wait:        15 * time.Minute,
			Labels:      "release_namespace release cause",
			Gauge:       "cozystack_helmrelease_needs_action",
			Condition:   "== 1",
			Help:        "1 if the release fails in a way that no retry will heal. The runbook lists the causes.",
			Summary:     "A HelmRelease fails in a way that no retry will heal.",
			Description: "<release_namespace>/<release> fails with the cause <cause>.",
			Subject:     "<release_namespace>/<release>",
		},
		{
			Name:      HelmReleaseStuck,
			Symptom:   true,
			Severity:  Warning,
			Root:      true,
			Wait:      15 * time.Minute,
			Labels:    "release_namespace release cause",
			Gauge:     "cozystack_helmrelease_stuck",
			Condition: "== 1",
			Help: "1 if the release is the root of its trouble, and no other check explains it. " +
				"The runbook lists the causes.",
			Summary:     "A HelmRelease is stuck, and holds up all that waits on it.",
			Description: "<release_namespace>/<release> is stuck with the cause <cause>.",
			Subject:     "<release_namespace>/<release>",
		},
		{
			Name:        SourceNotReady,
			Symptom:     true,
			Severity:    Warning,
			Root:        true,
			Wait:        15 * time.Minute,
			Labels:      "kind source_namespace source",
			Gauge:       "cozystack_source_not_ready",
			Condition:   "== 1",
			Help:        "1 if the Flux source or the PackageSource fails.",
			Summary:     "A source of charts fails.",
			Description: "The <kind> <source> is not Ready, so nothing new reaches the releases that come from it.",
			Subject:     "<kind>/<source_namespace>/<source>",
		},
		{
			Name: PackageBlocked, Symptom: true, Severity: Warning, Root: true, Wait: 15 * time.Minute,
			Labels: "package cause",
			Gauge:  "cozystack_package_blocked", Condition: "== 1",
			Help:        "1 if the Package is not Ready, and no source or other Package explains it.",
			Summary:     "A Package writes none of its releases.",
			Description: "The Package <package> is blocked with the cause <cause>.",
			Subject:     "<package>",
		},
		{
			Name:      UpgradeHazard,
			Severity:  Informational,
			Wait:      30 * time.Minute,
			Labels:    "release_namespace release hazard",
			Gauge:     "cozystack_upgrade_hazard",
			Condition: "== 1",
			Help:      "1 for each hazard that its runbook lists. The release is empty for the cluster itself.",
			Shared:    true,
			Summary:   "Something works today, but will fail in an upgrade.",
			Description: "{{ with $labels.release_namespace }}{{ . " +
				"}}{{ else }}The cluster{{ end }}{{ with $labels.release }}/{{ . }}{{ end }} has " +
				"the hazard <hazard>.",
			Subject: "<hazard>/<release_namespace>/<release>",
		},
	}
}
