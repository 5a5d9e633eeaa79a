package flux

import (
	"fmt"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const (
	unifiedImage         = "unified"
	hazardForce          = "force_with_ssa"
	hazardLatentDeadlock = "latent_deadlock"
	hazardOldKubernetes  = "kubernetes_too_old"
)

// oldestKubernetes is the oldest that Flux 2.8 supports.
func oldestKubernetes() helm.Minor { return helm.ParseMinor("v1.33") }

func deprecatedProfiles() []string {
	return []string{"centos.7", "centos.7.desktop", "centos.stream8", "centos.stream8.desktop", "centos.stream8.dpdk"}
}

func (l *layout) addHazard(hazard string, key kube.Key, cause string, remedy ...check.Step) {
	l.hazards = append(l.hazards,
		aboutRelease(check.UpgradeHazard, key, check.Labels{"hazard": hazard}, cause, remedy...))
}

func (l *layout) judgeHazards(key kube.Key, r helmRelease, splitImage bool) {
	if r.forcesWithSSA {
		l.addHazard(hazardForce, key, "sets upgrade.force with server-side apply, so its next upgrade fails",
			l.dropForce(key)...)
	}
	if r.deprecatedVMProfile {
		l.addHazard("deprecated_vm_profile", key,
			"uses a deprecated instanceProfile or instanceType, which a later release may drop",
			append(check.Steps("Choose a current one; the VM restarts to take it up."), l.whereToChange(key)...)...)
	}
	if r.unifiedImage && splitImage {
		l.addHazard("foundationdb_image_type", key,
			"asks for another imageType than its FoundationDB cluster runs, so the upgrade starts an image migration",
			append(check.Steps("Unless you want that, set spec.values.imageType to what the cluster runs."),
				l.whereToChange(key)...)...)
	}
	if r.oldTenantFlux {
		l.addHazard(hazardOldKubernetes, key,
			fmt.Sprintf("has the fluxcd addon on a Kubernetes older than %s, which Flux 2.8 does not support",
				oldestKubernetes()),
			append(check.Steps("Raise spec.values.version, one minor at a time."), l.whereToChange(key)...)...)
	}
}

func (j *judgement) judgeKubernetes(version helm.Minor) {
	if version.Before(oldestKubernetes()) {
		j.Add(check.New(check.UpgradeHazard,
			check.Labels{"hazard": hazardOldKubernetes, "release_namespace": "", "release": ""},
			fmt.Sprintf("The cluster runs Kubernetes %s. Flux 2.8, which comes with Cozystack 1.5, needs %s.", version,
				oldestKubernetes()),
			check.Advice("Upgrade Kubernetes before Cozystack."), check.Command("kubectl version")))
	}
}
