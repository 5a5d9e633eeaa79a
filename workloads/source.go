package workloads

import (
	"cmp"
	"context"
	"errors"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kubevirt"
)

// source reads and judges what runs.
type source struct {
	cluster kube.Cluster
	*inventory
	views     []kube.Watched
	slices    *kube.View[[]string]
	leases    *kube.View[lease]
	kubeVirts *kube.View[string]
	// These tell what files lack.
	monitorView *kube.View[*monitor]
	budgetView  *kube.View[*budget]
	podView     *kube.View[*pod]
	nodeView    *kube.View[*node]

	verdict    domain.Memo
	eventsNote string
}

func newSource(hub *kube.Hub) *source {
	s := &source{cluster: hub, inventory: &inventory{namespaces: map[string]*namespace{}}}
	s.watchWhatRuns(hub)
	s.watchWhatShould(hub)
	s.watchStakes(hub)
	return s
}

func resource(group, plural string) kube.Resource { return kube.Resource{Group: group, Plural: plural} }

func (s *source) watchWhatRuns(hub *kube.Hub) {
	inv := s.inventory
	s.podView = keep(inv, hub, kube.Pods(), trimPod, func(n *namespace) *byName[pod] { return &n.pods })
	s.nodeView = kube.Watch(hub, kube.Nodes(), trimNode).OnChange(inv.nodeChanged)
	s.views = append(s.views, s.podView, s.nodeView,
		kube.Watch(hub, resource("", "namespaces"), trimNamespace).OnChange(inv.namespaceChanged),
		kube.Watch(hub, resource("", "persistentvolumes"), trimVolume).OnChange(inv.volumeChanged),
		keep(inv, hub, resource("", "persistentvolumeclaims"), trimClaim,
			func(n *namespace) *byName[claim] { return &n.claims }),
		keep(inv, hub, resource("", "services"), trimService,
			func(n *namespace) *byName[service] { return &n.services }),
		keep(inv, hub, resource("cluster.x-k8s.io", "machines"), trimMachine,
			func(n *namespace) *byName[machine] { return &n.machines }))
}

func (s *source) watchWhatShould(hub *kube.Hub) {
	inv := s.inventory
	s.monitorView = keep(inv, hub, helm.WorkloadMonitors(), trimMonitor,
		func(n *namespace) *byName[monitor] { return &n.monitors })
	s.views = append(s.views, s.monitorView,
		keep(inv, hub, resource("apps", "deployments"), trimController(kindDeployment),
			func(n *namespace) *byName[controller] { return &n.deployments }),
		keep(inv, hub, resource("apps", "statefulsets"), trimController(kindStatefulSet),
			func(n *namespace) *byName[controller] { return &n.statefulSets }),
		keep(inv, hub, resource("apps", "daemonsets"), trimController(kindDaemonSet),
			func(n *namespace) *byName[controller] { return &n.daemonSets }),
		keep(inv, hub, helm.Releases(), trimRelease, func(n *namespace) *byName[release] { return &n.releases }),
		keep(inv, hub, kubevirt.Machines(), trimVM, func(n *namespace) *byName[vm] { return &n.vms }),
		keep(inv, hub, resource("cluster.x-k8s.io", "machinedeployments"), trimPool,
			func(n *namespace) *byName[pool] { return &n.pools }))
}

func (s *source) watchStakes(hub *kube.Hub) {
	inv := s.inventory
	s.budgetView = keep(inv, hub, resource("policy", "poddisruptionbudgets"), trimBudget,
		func(n *namespace) *byName[budget] { return &n.budgets })
	s.slices = kube.Watch(hub, apiServerSlice(), trimSlice)
	s.leases = kube.Watch(hub, apiServerLeases(), trimLease)
	s.kubeVirts = kube.Watch(hub, resource("kubevirt.io", "kubevirts"), trimKubeVirt).
		OnChange(func(kube.Key, string, string) { inv.forgetAssessments() })
	s.views = append(s.views, s.budgetView, s.slices, s.kubeVirts,
		keep(inv, hub, resource("kubevirt.io", "virtualmachineinstances"), trimInstance,
			func(n *namespace) *byName[instance] { return &n.instances }),
		keep(inv, hub, resource("postgresql.cnpg.io", "clusters"), trimDatabase,
			func(n *namespace) *byName[database] { return &n.databases }))
	if hub.Partial() { // a cluster always has the slice, and its Leases change all the time
		s.views = append(s.views, s.leases)
	}
}

func (s *source) world() world {
	w := world{
		roles:         s.currentRoles(),
		now:           s.cluster.Now(),
		partial:       s.cluster.Partial(),
		holdsPods:     s.podView.Holds,
		holdsMonitors: s.monitorView.Err() == nil,
		knowsKubeVirt: s.kubeVirts.Err() == nil,
	}
	for _, strategy := range s.kubeVirts.Items() {
		w.defaultEviction = max(w.defaultEviction, strategy)
	}
	return w
}

// lacks is nil unless files leave out a kind of which every Cozystack has some.
func (s *source) lacks() error {
	if s.cluster.Partial() && cmp.Or(s.nodeView.Err(), s.podView.Err(), s.budgetView.Err()) != nil {
		return errors.New("the files must hold the Nodes, the pods and the PodDisruptionBudgets")
	}
	return nil
}

func (s *source) read(ctx context.Context) (*domain.Verdict, error) {
	revision, err := kube.Sync(ctx, s.views...)
	if err != nil {
		return nil, err
	}
	if s.absent() {
		return nil, kube.Absent("the files hold no pods and no nodes")
	}
	w := s.world()
	s.assessAll(w)
	if err := s.readEvents(ctx); err != nil {
		return nil, err
	}
	return s.verdict.Get(revision, w.now, func() *domain.Verdict {
		j := judge(w, s.assessAll(w))
		j.etcd = findEtcd(w.controlPlanes, signsOfLife(s.slices.Items(), s.leases.Items(), w.now))
		j.lacks = s.lacks()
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
