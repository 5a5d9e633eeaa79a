package flux

import (
	"fmt"

	"cozystack-exporter/internal/finding"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/release"
)

const (
	unifiedImage        = "unified"
	hazardOldKubernetes = "kubernetes_too_old"
)

// oldestKubernetes is the oldest that Flux 2.8 supports.
func oldestKubernetes() release.Minor { return release.ParseMinor("v1.33") }

func deprecatedProfiles() []string {
	return []string{"centos.7", "centos.7.desktop", "centos.stream8", "centos.stream8.desktop", "centos.stream8.dpdk"}
}

func (v *Verdict) addHazard(hazard string, key kube.Key, cause string, remedy ...finding.Step) {
	v.add(finding.UpgradeHazard, key, finding.Labels{"hazard": hazard}, cause, remedy...)
}

func (v *Verdict) judgeHazards(key kube.Key, r helmRelease, splitImage bool) {
	edit := finding.Kubectl(key.Namespace, "edit", "helmrelease", key.Name)
	if r.forcesWithSSA && r.failure.cause != causeForceConflict {
		v.addHazard("force_with_ssa", key, "sets upgrade.force with server-side apply, so its next upgrade fails", dropForce(key))
	}
	if r.deprecatedVMProfile {
		v.addHazard("deprecated_vm_profile", key, "uses a deprecated instanceProfile or instanceType, which a later release may drop",
			finding.Advice("Choose a current one; the VM restarts to take it up."), edit)
	}
	if r.unifiedImage && splitImage {
		v.addHazard("foundationdb_image_type", key, "asks for another imageType than its FoundationDB cluster runs, so the upgrade starts an image migration",
			finding.Advice("Unless you want that, set spec.values.imageType to what the cluster runs:"), edit)
	}
	if r.oldTenantFlux {
		v.addHazard(hazardOldKubernetes, key, fmt.Sprintf("has the fluxcd addon on a Kubernetes older than %s, which Flux 2.8 does not support", oldestKubernetes()),
			finding.Advice("Raise spec.values.version, one minor at a time:"), edit)
	}
}

func (v *Verdict) judgeKubernetes(version release.Minor) {
	if version.Before(oldestKubernetes()) {
		v.Findings = append(v.Findings, finding.New(finding.UpgradeHazard,
			finding.Labels{"hazard": hazardOldKubernetes, "release_namespace": "", "release": ""},
			fmt.Sprintf("The cluster runs Kubernetes %s. Flux 2.8, which comes with Cozystack 1.5, needs %s.", version, oldestKubernetes()),
			finding.Advice("Upgrade Kubernetes before Cozystack."), finding.Command("kubectl", "version")))
	}
}
