package migration

import (
	"context"
	"fmt"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// source reads and judges the migrations of a live cluster.
type source struct {
	cluster   kube.Cluster
	adoptedAt int

	releases                                              *kube.View[helmRelease]
	deployments                                           *kube.View[machineDeployment]
	healthChecks, monitors, templates, databases, skips   *kube.View[ownership]
	controlPlanes                                         *kube.View[helm.Minor]
	stamp                                                 *kube.View[stamp]
	hook                                                  *kube.View[hook]
	bootstrapTemplates                                    *kube.View[ownership]
	legacyEtcds, etcdStrategies, volumeSets, volumeClaims *kube.View[bool]

	verdict domain.Memo
}

// newSource registers the watches that the checks need. adoptedAt is the stamp
// from which the adoption of nodeGroups has run.
func newSource(hub *kube.Hub, adoptedAt int) *source {
	const capi = "cluster.x-k8s.io"
	return &source{
		cluster:      hub,
		adoptedAt:    adoptedAt,
		releases:     kube.Watch(hub, helm.Releases(), trimRelease),
		deployments:  kube.Watch(hub, kube.Resource{Group: capi, Plural: "machinedeployments"}, trimDeployment),
		healthChecks: kube.Watch(hub, kube.Resource{Group: capi, Plural: "machinehealthchecks"}, trimOwnership),
		templates: kube.Watch(hub,
			kube.Resource{Group: "infrastructure." + capi, Plural: "kubevirtmachinetemplates"}, trimOwnership),
		controlPlanes: kube.Watch(hub, kube.Resource{Group: "controlplane." + capi, Plural: "kamajicontrolplanes"},
			trimControlPlane),
		monitors: kube.Watch(hub, helm.WorkloadMonitors(), trimOwnership),
		databases: kube.Watch(hub, kube.Resource{Group: "postgresql.cnpg.io", Plural: "clusters", Name: databaseName},
			trimOwnership),
		skips: kube.Watch(hub,
			helm.ConfigMap(helm.SystemNamespace, fmt.Sprintf("cozystack-migration-%d-unadopted", adoptedAt-1)),
			trimOwnership),
		stamp: kube.Watch(hub, helm.ConfigMap(helm.SystemNamespace, helm.StampName), trimStamp),
		hook: kube.Watch(hub,
			kube.Resource{Group: "batch", Plural: "jobs", Namespace: helm.SystemNamespace, Name: hookJob}, trimHook),
		bootstrapTemplates: kube.Watch(hub, kube.Resource{Group: "bootstrap." + capi, Plural: "kubeadmconfigtemplates"},
			trimBootstrapTemplate),
		legacyEtcds: kube.Watch(hub, kube.Resource{Group: "etcd.aenix.io", Plural: "etcdclusters"}, exists),
		etcdStrategies: kube.Watch(hub, kube.Resource{Group: "strategy.backups.cozystack.io", Plural: "etcds"},
			trimEtcdStrategy),
		volumeSets:   kube.Watch(hub, kube.Resource{Group: "apps", Plural: "statefulsets"}, trimVolume),
		volumeClaims: kube.Watch(hub, kube.Resource{Plural: "persistentvolumeclaims"}, trimVolumeClaim),
	}
}

func (s *source) read(ctx context.Context) (*domain.Verdict, error) {
	if err := kube.Require(ctx, s.releases); err != nil {
		return nil, err
	}
	revision, err := kube.Sync(ctx, s.skips, s.releases, s.deployments, s.healthChecks, s.templates, s.controlPlanes,
		s.monitors, s.databases, s.stamp, s.hook, s.bootstrapTemplates, s.legacyEtcds, s.etcdStrategies, s.volumeSets,
		s.volumeClaims)
	if err != nil {
		return nil, err
	}
	// Cozystack without Cluster API has no pools, but still has migrations.
	poolsErr := s.deployments.Err()
	if poolsErr != nil && len(s.stamp.Items())+len(s.databases.Items()) == 0 && !s.hasHazardObjects() {
		return nil, fmt.Errorf("there is no migration stamp, and %w", poolsErr)
	}
	return s.verdict.Get(revision, s.cluster.Now(), func() *domain.Verdict {
		return judge(s.snapshot(poolsErr == nil), s.adoptedAt).verdict()
	}), nil
}

func (s *source) snapshot(poolsServed bool) *snapshot {
	taken := &snapshot{stamp: only(s.stamp), hook: only(s.hook), poolsServed: poolsServed}
	taken.stampUnseen = !s.stamp.Holds(helm.SystemNamespace)
	taken.hookUnseen = !s.hook.Holds(helm.SystemNamespace)
	taken.skipsListed = len(s.skips.Items()) > 0
	taken.releases = s.releases.Items()
	taken.deployments = s.deployments.Items()
	taken.healthChecks = s.healthChecks.Items()
	taken.monitors = s.monitors.Items()
	taken.templates = s.templates.Items()
	taken.controlPlanes = s.controlPlanes.Items()
	taken.databases = s.databases.Items()
	taken.partial = s.cluster.Partial()
	taken.now = s.cluster.Now()
	taken.upgradeFacts = upgradeFacts{
		unpinnedTemplates: s.bootstrapTemplates.Items(),
		legacyEtcds:       s.legacyEtcds.Items(),
		lacksEtcdStrategy: len(s.etcdStrategies.Items()) == 0 && s.etcdStrategies.Holds(""),
		volumeSets:        s.volumeSets.Items(),
		volumeClaims:      s.volumeClaims.Items(),
	}
	return taken
}

// hasHazardObjects is for files, which may hold these without a stamp.
func (s *source) hasHazardObjects() bool {
	return s.cluster.Partial() && len(s.volumeSets.Items())+len(s.volumeClaims.Items()) > 0
}

func only[T any](view *kube.View[T]) *T {
	for _, item := range view.Items() {
		return &item
	}
	return nil
}
