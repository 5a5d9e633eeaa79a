package platform

import (
	"context"
	"fmt"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kubevirt"
)

// source reads and judges the platform of a live cluster.
type source struct {
	api                     *apiProber
	applications            *kube.View[application]
	monitors                *kube.View[monitor]
	vms                     *kube.View[bool]
	singletons              *kube.View[struct{}]
	deployments, daemonSets *kube.View[components]

	namespaces kube.Memo[map[string]string]
	cluster    kube.Cluster
	probed     *apiFacts
	verdict    domain.Memo
}

// newSource registers the watches that the checks need. Its probes end with ctx.
func newSource(ctx context.Context, hub *kube.Hub) *source {
	applications := kube.Watch(hub, helm.Releases(), trimApplication)
	return &source{
		cluster:      hub,
		api:          newAPIProber(ctx, hub),
		applications: applications,
		monitors:     kube.Watch(hub, helm.WorkloadMonitors(), trimMonitor),
		vms:          kube.Watch(hub, kubevirt.Machines(), trimVM),
		singletons:   kube.Watch(hub, kube.Resource{Group: "cozystack.io", Plural: "cozystacks"}, trimSingleton),
		deployments:  kube.Watch(hub, kube.Resource{Group: "apps", Plural: "deployments"}, trimComponents),
		daemonSets:   kube.Watch(hub, kube.Resource{Group: "apps", Plural: "daemonsets"}, trimComponents),
	}
}

func (s *source) read(ctx context.Context) (*domain.Verdict, error) {
	if _, err := kube.Sync(ctx, s.monitors, s.singletons, s.applications); err != nil {
		return nil, err
	}
	probed, err := s.api.latest(ctx, s.namespaces.Get(s.applications.Revision(), s.namespacesByKind))
	if err != nil {
		return nil, err
	}
	revision, err := kube.Sync(ctx, s.monitors, s.singletons, s.applications, s.vms, s.deployments, s.daemonSets)
	if err != nil {
		return nil, err
	}
	if err := s.absence(probed); err != nil {
		return nil, err
	}
	if probed != s.probed {
		s.probed = probed
		s.verdict.Forget()
	}
	return s.verdict.Get(revision, s.cluster.Now(), func() *domain.Verdict {
		return judge(snapshot{
			api:              *probed,
			applications:     s.applications.Items(),
			monitorsUnserved: s.monitors.Err() != nil,
			partial:          s.cluster.Partial(),
			monitors:         s.monitors.Items(),
			vms:              s.vms.Items(),
			singletons:       s.singletons.Items(),
			deployments:      s.deployments.Items(),
			daemonSets:       s.daemonSets.Items(),
		}).verdict()
	}), nil
}

// absence is nil while there is any trace of Cozystack, so that its deleted APIs are noticed.
func (s *source) absence(probed *apiFacts) error {
	switch {
	case probed.installed || s.monitors.Err() == nil || s.singletons.Err() == nil || len(s.deployments.Items()) > 0:
		return nil
	case s.cluster.Partial():
		return kube.Absent("the files hold no WorkloadMonitors, and none of Cozystack's Deployments")
	case len(s.applications.Items()) > 0:
		return nil
	default:
		return fmt.Errorf("the Cozystack APIs are %w", kube.ErrAbsent)
	}
}

func (s *source) namespacesByKind() map[string]string {
	namespaces := map[string]string{}
	for key, a := range s.applications.Items() {
		namespaces[a.kind] = max(namespaces[a.kind], key.Namespace)
	}
	return namespaces
}

func trimSingleton(*kube.Object) (struct{}, bool) { return struct{}{}, true }
