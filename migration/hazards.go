package migration

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// What the upgrades to Cozystack v1.5.4 and v1.6 stumble over, as far as objects show it.

const (
	// templatesPinnedAt is the stamp from which no migration marks KubeadmConfigTemplates keep any more.
	templatesPinnedAt = 46
	// etcdAdoptedAt is the stamp from which the new operator has adopted every etcd.
	etcdAdoptedAt = 51
	etcdStrategy  = "cozy-default-etcd"
)

// upgradeFacts are what only the hazards need.
type upgradeFacts struct {
	// unpinnedTemplates are the KubeadmConfigTemplates that Helm could prune, with their releases.
	unpinnedTemplates map[kube.Key]ownership
	legacyEtcds       map[kube.Key]bool
	// lacksEtcdStrategy is true only if that is certain.
	lacksEtcdStrategy bool
	// volumeSets and volumeClaims say of each of SeaweedFS's whether it has the name of v1.5.0 to v1.5.3.
	volumeSets, volumeClaims map[kube.Key]bool
}

func exists(o *kube.Object) (bool, bool) { return true, !o.Deleting() }

func trimEtcdStrategy(o *kube.Object) (bool, bool) { return true, o.Metadata.Name == etcdStrategy }

func trimBootstrapTemplate(o *kube.Object) (ownership, bool) {
	own, _ := trimOwnership(o)
	return own, own.owner != "" && !own.kept && !own.deleting
}

var volumePattern = regexp.MustCompile(`^(?:data1-)?(.+?)-volume(?:-|$)`)

// trimVolume goes by names, as the chart's own guard does. A long name can be cut before the word seaweedfs.
func trimVolume(o *kube.Object) (renamed, keep bool) {
	labelled := o.Metadata.Labels["app.kubernetes.io/name"] == "seaweedfs"
	groups := volumePattern.FindStringSubmatch(o.Metadata.Name)
	if groups == nil || o.Deleting() {
		return false, false
	}
	instance := groups[1]
	ofSystemRelease := instance == "seaweedfs-system" || strings.HasSuffix(instance, "-system-seaweedfs")
	return instance != "seaweedfs", instance == "seaweedfs" || ofSystemRelease || labelled
}

func trimVolumeClaim(o *kube.Object) (renamed, keep bool) {
	if !strings.HasPrefix(o.Metadata.Name, "data1-") {
		return false, false
	}
	return trimVolume(o)
}

func (j *judgement) addHazard(hazard string, release kube.Key, detail string, remedy ...check.Step) {
	labels := check.Labels{"hazard": hazard, "release_namespace": release.Namespace, "release": release.Name}
	j.Add(check.New(check.UpgradeHazard, labels, detail, remedy...))
}

func (j *judgement) judgeHazards(s *snapshot) {
	j.judgeEtcdBackup(s)
	j.judgeSeaweedFSNames(s)
	j.judgeTenantVersions(s)
	j.judgeBootstrapTemplates(s)
}

func (j *judgement) judgeEtcdBackup(s *snapshot) {
	adopted := j.stamp != nil && *j.stamp >= etcdAdoptedAt
	if adopted || len(s.legacyEtcds) == 0 || !s.lacksEtcdStrategy ||
		s.releases[helm.PlatformRelease()].skipsEtcdBackup {
		return
	}
	j.addHazard("etcd_backup_target", kube.Key{},
		fmt.Sprintf("Cozystack v1.6 takes a snapshot before it adopts an etcd, and halts its upgrade if it has "+
			"nowhere to put that. The backup strategy %s does not exist, and these await adoption: %s.",
			etcdStrategy, check.ListOf(slices.SortedFunc(maps.Keys(s.legacyEtcds), kube.Key.Compare))),
		check.Advice("Repair the platform's backup bucket and backupstrategy-controller first:"),
		check.Kubectl("tenant-root", "get buckets.apps.cozystack.io cozy-backups"))
}

func (j *judgement) judgeSeaweedFSNames(s *snapshot) {
	renamed := map[string]bool{}
	original := map[string]bool{}
	for _, volumes := range []map[kube.Key]bool{s.volumeSets, s.volumeClaims} {
		for key, isRenamed := range volumes {
			renamed[key.Namespace] = renamed[key.Namespace] || isRenamed
			original[key.Namespace] = original[key.Namespace] || !isRenamed
		}
	}
	for namespace, isRenamed := range renamed {
		if !isRenamed {
			continue
		}
		hazard := "seaweedfs_renamed"
		state := "keeps its data on volumes with the names of Cozystack v1.5.0 to v1.5.3 (class S)"
		if original[namespace] {
			hazard = "seaweedfs_duplicated"
			state = "has two sets of volumes, under its old and its new names (class MIXED)"
		}
		j.addHazard(hazard, kube.Key{Namespace: namespace},
			fmt.Sprintf("The SeaweedFS in %s %s. The chart of v1.5.4 and later refuses to upgrade it.",
				namespace, state),
			check.Advice(
				"WARNING: delete no volume on a guess. The runbook names Cozystack's procedure. These are the sets:"),
			check.Kubectl(namespace, "get statefulsets,persistentvolumeclaims"))
	}
}

func (j *judgement) judgeTenantVersions(s *snapshot) {
	oldest := helm.ParseMinor("v1.31")
	for key, r := range s.releases {
		if r.selected && !r.deleting && r.parent.version.Before(oldest) {
			j.addHazard("tenant_kubernetes_too_old", key,
				fmt.Sprintf("Cluster %s runs Kubernetes %s, which Cozystack v1.6 refuses. Its migration raises v1.30 "+
					"to %s, but GitOps would put the old version back.", key, r.parent.version, oldest),
				check.Advice("Raise spec.version before the upgrade, and in Git if it comes from there:"),
				check.Optional(check.Kubectl(key.Namespace, "edit kuberneteses.apps.cozystack.io %s",
					strings.TrimPrefix(key.Name, parentPrefix))))
		}
	}
}

func (j *judgement) judgeBootstrapTemplates(s *snapshot) {
	if j.stamp == nil || *j.stamp < templatesPinnedAt {
		return // a migration is still to mark them
	}
	byRelease := map[kube.Key][]string{}
	for key, o := range s.unpinnedTemplates {
		release := kube.Key{Namespace: key.Namespace, Name: o.owner}
		byRelease[release] = append(byRelease[release], "kubeadmconfigtemplate/"+key.Name)
	}
	for release, templates := range byRelease {
		slices.Sort(templates)
		j.addHazard("unpinned_bootstrap_template", release,
			fmt.Sprintf("Cozystack v1.6 would delete %s while the workers of %s still start from it, "+
				"as it is not marked keep.", check.List(templates), release),
			check.Advice("Keep Helm from pruning it:"), helm.Keep(release.Namespace, templates[0], templates...))
	}
}
