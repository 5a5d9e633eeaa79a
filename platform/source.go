package platform

import (
	"context"
	"fmt"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// Source reads and judges the platform of a live cluster.
type Source struct {
	api                     *apiProber
	applications            *kube.View[application]
	monitors                *kube.View[monitor]
	singletons              *kube.View[struct{}]
	deployments, daemonSets *kube.View[components]

	namespaces kube.Memo[map[string]string]
	partial    bool
	probed     *apiFacts
	verdict    kube.Memo[Verdict]
}

// NewSource registers the watches that the checks need. Its probes end with ctx.
func NewSource(ctx context.Context, hub *kube.Hub) *Source {
	applications := kube.Watch(hub, helm.Releases(), trimApplication)
	return &Source{
		partial:      hub.Partial(),
		api:          newAPIProber(ctx, hub),
		applications: applications,
		monitors:     kube.Watch(hub, helm.WorkloadMonitors(), trimMonitor),
		singletons:   kube.Watch(hub, kube.Resource{Group: "cozystack.io", Plural: "cozystacks"}, trimSingleton),
		deployments:  kube.Watch(hub, kube.Resource{Group: "apps", Plural: "deployments"}, trimComponents),
		daemonSets:   kube.Watch(hub, kube.Resource{Group: "apps", Plural: "daemonsets"}, trimComponents),
	}
}

// Read returns the verdict; it is the same pointer while nothing has changed.
func (s *Source) Read(ctx context.Context) (*Verdict, error) {
	if _, err := kube.Sync(ctx, s.monitors, s.singletons, s.applications); err != nil {
		return nil, err
	}
	probed, err := s.api.latest(ctx, s.namespaces.Get(s.applications.Revision(), s.namespacesByKind))
	if err != nil {
		return nil, err
	}
	apisAbsent := !probed.installed && s.monitors.Err() != nil && s.singletons.Err() != nil
	if apisAbsent && !s.partial {
		return nil, fmt.Errorf("the Cozystack APIs are %w", kube.ErrAbsent)
	}
	revision, err := kube.Sync(ctx, s.monitors, s.singletons, s.applications, s.deployments, s.daemonSets)
	if err != nil {
		return nil, err
	}
	if apisAbsent && len(s.deployments.Items()) == 0 {
		return nil, kube.Absent("the files hold no WorkloadMonitors, and none of Cozystack's Deployments")
	}
	if probed != s.probed {
		s.probed, s.verdict = probed, kube.Memo[Verdict]{}
	}
	return s.verdict.Get(revision, func() Verdict {
		return judge(snapshot{
			api: *probed, applications: s.applications.Items(), partial: s.partial, monitors: s.monitors.Items(), singletons: s.singletons.Items(),
			deployments: s.deployments.Items(), daemonSets: s.daemonSets.Items(),
		})
	}), nil
}

func (s *Source) namespacesByKind() map[string]string {
	namespaces := map[string]string{}
	for key, a := range s.applications.Items() {
		namespaces[a.kind] = max(namespaces[a.kind], key.Namespace)
	}
	return namespaces
}

func trimSingleton(*kube.Object) (struct{}, bool) { return struct{}{}, true }
