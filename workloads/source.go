package workloads

import (
	"context"
	"maps"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kubevirt"
)

// source reads and judges what runs.
type source struct {
	cluster kube.Cluster
	*inventory
	views []kube.Watched
	// podView and nodeView tell what files lack.
	podView  *kube.View[*pod]
	nodeView *kube.View[*node]

	verdict    domain.Memo
	eventsNote string
}

func newSource(hub *kube.Hub) *source {
	inv := &inventory{namespaces: map[string]*namespace{}}
	apps := func(plural string) kube.Resource { return kube.Resource{Group: "apps", Plural: plural} }
	core := func(plural string) kube.Resource { return kube.Resource{Plural: plural} }
	capi := func(plural string) kube.Resource { return kube.Resource{Group: "cluster.x-k8s.io", Plural: plural} }
	s := &source{
		cluster:   hub,
		inventory: inv,
		podView:   keep(inv, hub, kube.Pods(), trimPod, func(n *namespace) *byName[pod] { return &n.pods }),
		nodeView:  kube.Watch(hub, kube.Nodes(), trimNode).OnChange(inv.nodeChanged),
	}
	s.views = []kube.Watched{
		s.podView, s.nodeView,
		kube.Watch(hub, core("namespaces"), trimNamespace).OnChange(inv.namespaceChanged),
		kube.Watch(hub, core("persistentvolumes"), trimVolume).OnChange(inv.volumeChanged),
		keep(inv, hub, core("persistentvolumeclaims"), trimClaim,
			func(n *namespace) *byName[claim] { return &n.claims }),
		keep(inv, hub, core("services"), trimService, func(n *namespace) *byName[service] { return &n.services }),
		keep(inv, hub, apps("deployments"), trimController(kindDeployment),
			func(n *namespace) *byName[controller] { return &n.deployments }),
		keep(inv, hub, apps("statefulsets"), trimController(kindStatefulSet),
			func(n *namespace) *byName[controller] { return &n.statefulSets }),
		keep(inv, hub, apps("daemonsets"), trimController(kindDaemonSet),
			func(n *namespace) *byName[controller] { return &n.daemonSets }),
		keep(inv, hub, helm.Releases(), trimRelease, func(n *namespace) *byName[release] { return &n.releases }),
		keep(inv, hub, helm.WorkloadMonitors(), trimMonitor,
			func(n *namespace) *byName[monitor] { return &n.monitors }),
		keep(inv, hub, kubevirt.Machines(), trimVM, func(n *namespace) *byName[vm] { return &n.vms }),
		keep(inv, hub, capi("machinedeployments"), trimPool, func(n *namespace) *byName[pool] { return &n.pools }),
		keep(inv, hub, capi("machines"), trimMachine, func(n *namespace) *byName[machine] { return &n.machines }),
	}
	return s
}

func (s *source) read(ctx context.Context) (*domain.Verdict, error) {
	revision, err := kube.Sync(ctx, s.views...)
	if err != nil {
		return nil, err
	}
	if s.absent() {
		return nil, kube.Absent("the files hold no pods and no nodes")
	}
	w := world{nodes: s.nodes, now: s.cluster.Now(), partial: s.cluster.Partial(), holdsPods: s.holdsPods}
	s.assessAll(w)
	if err := s.readEvents(ctx); err != nil {
		return nil, err
	}
	return s.verdict.Get(revision, w.now, func() *domain.Verdict {
		w.nodes = maps.Clone(w.nodes) // the verdict must own what it reads later
		j := judge(w, s.assessAll(w))
		s.addGaps(j)
		return j.verdict()
	}), nil
}

// absent is true only for files: every cluster has these kinds.
func (s *source) absent() bool {
	for _, n := range s.namespaces {
		if len(n.vms) > 0 || n.terminating() {
			return false
		}
	}
	return s.podView.Err() != nil && s.nodeView.Err() != nil
}

func (s *source) holdsPods(namespace string) bool { return s.podView.Holds(namespace) }

// assessAll judges anew only the namespaces in which something has changed, or a deadline has come.
func (s *source) assessAll(w world) []*assessment {
	all := s.all()
	assessed := make([]*assessment, len(all))
	for i, n := range all {
		if n.assessed == nil || n.assessed.ExpiredAt(w.now) {
			n.assessed = assess(n, w)
		}
		assessed[i] = n.assessed
	}
	return assessed
}

func (s *source) readEvents(ctx context.Context) error {
	changed, err := refreshEvents(ctx, s.cluster, s.all())
	if kube.IsDenied(err) {
		return err
	}
	if changed || err != nil {
		s.eventsNote = ""
		s.verdict.Forget()
	}
	if err != nil {
		s.eventsNote = "the Events of stuck pods are not read, so their cause may be not_ready: " + err.Error()
	}
	return nil
}

func (s *source) addGaps(j *judgement) {
	if s.podView.Err() != nil {
		j.LeaveOut("pods", "the files hold none")
	}
	if s.nodeView.Err() != nil {
		j.LeaveOut("nodes", "the files hold none")
	}
	if len(j.Gaps) > 0 && j.Gaps[0].Objects > 0 {
		j.Note("some pods that fail are not judged, as the files do not say whose they are, or how their siblings fare")
	}
	if s.eventsNote != "" {
		j.Note(s.eventsNote)
	}
}
