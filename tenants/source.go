package tenants

import (
	"context"
	"maps"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// source reads and judges the tenants of a live cluster.
type source struct {
	tenants                           *kube.View[tenant]
	secrets, tenantHashes, systemHash *kube.View[valuesObject]
	platform                          []*kube.View[map[string]string]
	activity                          *kube.View[helm.Activity]
	cache                             cache
	cluster                           kube.Cluster
	verdict                           domain.Memo
}

// newSource registers the watches that the checks need.
func newSource(hub *kube.Hub) *source {
	secrets := kube.Resource{Plural: "secrets", Name: valuesSecret}
	s := &source{
		cluster:      hub,
		tenants:      kube.Watch(hub, helm.Releases(), trimTenant).Within(tenantBudget()),
		activity:     kube.Watch(hub, helm.Releases(), trimActivity),
		secrets:      kube.Watch(hub, secrets, trimSecret).Within(valuesBudget()),
		tenantHashes: kube.Watch(hub, helm.ConfigMap("", tenantHashMap), trimHashMap).Within(valuesBudget()),
		systemHash:   kube.Watch(hub, helm.ConfigMap(rootNamespace, systemHashMap), trimHashMap),
	}
	for _, name := range platformMaps() {
		s.platform = append(s.platform, kube.Watch(hub, helm.ConfigMap(helm.SystemNamespace, name), trimPlatformMap))
	}
	return s
}

func (s *source) read(ctx context.Context) (*domain.Verdict, error) {
	if err := kube.Require(ctx, s.tenants); err != nil {
		return nil, err
	}
	views := []kube.Watched{s.tenants, s.activity, s.secrets, s.tenantHashes, s.systemHash}
	for _, view := range s.platform {
		views = append(views, view)
	}
	revision, err := kube.Sync(ctx, views...)
	if err != nil {
		return nil, err
	}
	if s.cluster.Partial() && s.cache.judge(s.snapshot()).lacksFiles() {
		return nil, kube.Absent("the files hold no tenant together with the Secrets named %s", valuesSecret)
	}
	return s.verdict.Get(revision, s.cluster.Now(), func() *domain.Verdict {
		return s.cache.judge(s.snapshot()).verdict()
	}), nil
}

func (s *source) snapshot() *snapshot {
	taken := &snapshot{
		tenants:  s.tenants.Items(),
		secrets:  s.secrets.Items(),
		activity: s.activity.Items(),
		now:      s.cluster.Now(),
		hashMaps: maps.Clone(s.tenantHashes.Items()),
		platform: map[string]map[string]string{},
		holds: func(kind, namespace string) bool {
			return (kind == "Secret" && s.secrets.Holds(namespace)) ||
				(kind == "ConfigMap" && s.tenantHashes.Holds(namespace))
		},
	}
	maps.Copy(taken.hashMaps, s.systemHash.Items())
	for _, view := range s.platform {
		for key, data := range view.Items() {
			taken.platform[key.Name] = data
		}
	}
	return taken
}
