package ovn

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/ovn/internal/probe"
	"cozystack-exporter/ovn/internal/raft"
)

// source reads and judges a live cluster. One goroutine at a time may use it.
type source struct {
	options      domain.OVNOptions
	pods         *kube.View[raft.Pod]
	deployments  *kube.View[raft.Workload]
	statefulSets *kube.View[raft.Workload]
	nodes        *kube.View[raft.Node]
	prober       *probe.Prober
	elsewhere    func(context.Context) []string
	elections    map[string]*raft.Elections
	last         *raft.Result
	// names is what each database last called its members. It outlasts a failed round.
	names map[string]map[string]raft.Name
}

// newSource returns a source whose exec streams end with ctx.
func newSource(ctx context.Context, hub *kube.Hub, options domain.OVNOptions) *source {
	options.WithoutNodes = slices.Compact(slices.Sorted(slices.Values(options.WithoutNodes)))
	workloads := func(plural string) *kube.View[raft.Workload] {
		return kube.Watch(hub, kube.Resource{Group: "apps", Plural: plural, Namespace: options.Namespace},
			raft.TrimWorkload(options.Selector))
	}
	return &source{
		options: options,
		pods: kube.Watch(hub,
			kube.Resource{Plural: "pods", Namespace: options.Namespace, Labels: options.Selector.String()},
			raft.TrimPod),
		deployments:  workloads("deployments"),
		statefulSets: workloads("statefulsets"),
		nodes:        kube.Watch(hub, kube.Nodes(), raft.TrimNode),
		elsewhere:    finderOf(hub, options),
		names:        map[string]map[string]raft.Name{},
		prober:       probe.New(ctx, hub.Exec, options.Timeout),
		elections:    map[string]*raft.Elections{"nb": raft.NewElections(), "sb": raft.NewElections()},
	}
}

// judge asks every member and judges the answers.
func (s *source) judge(ctx context.Context) (*raft.Result, error) {
	started := time.Now()
	result, err := s.look(ctx)
	for looks := 1; err == nil && s.needsRecheck(result, looks, time.Since(started)); looks++ {
		if !kube.Sleep(ctx, recheckPause) {
			return nil, context.Cause(ctx)
		}
		result, err = s.look(ctx)
	}
	s.last = result
	if err != nil {
		return nil, err
	}
	if err := s.judgeNodes(result); err != nil {
		return nil, err
	}
	for i, db := range result.Databases {
		result.Databases[i].LeaderChanges = s.elections[db.Name].Observe(db)
		s.names[db.Name] = db.Names
	}
	return result, nil
}

// judgeNodes gives the result its say about nodes, and answers --ovn.without-node.
func (s *source) judgeNodes(result *raft.Result) error {
	known := s.knownNodes()
	result.Say = &domain.Say{
		Nodes: func() []string { return known },
		Without: func(nodes []string) (answer domain.Answer, err error) {
			if err := requireKnown(known, nodes); err != nil {
				return answer, err
			}
			answer.Findings, err = result.Without(nodes)
			return answer, err
		},
	}
	asked := s.options.WithoutNodes
	if len(asked) == 0 {
		return nil
	}
	if err := requireKnown(known, asked); err != nil {
		return fmt.Errorf("--ovn.without-node: %w", err)
	}
	result.Note("the answer about " + check.List(asked) + " covers OVN only; --without-node asks about all")
	return result.AskWithout(asked)
}

// knownNodes are sorted.
func (s *source) knownNodes() (known []string) {
	for key := range s.nodes.Items() {
		known = append(known, key.Name)
	}
	for _, p := range s.pods.Items() {
		if p.Node != "" {
			known = append(known, p.Node)
		}
	}
	slices.Sort(known)
	return slices.Compact(known)
}

func requireKnown(known, nodes []string) error {
	for _, node := range nodes {
		if _, found := slices.BinarySearch(known, node); !found {
			return fmt.Errorf("no node named %q is known", node)
		}
	}
	return nil
}

func (s *source) look(ctx context.Context) (*raft.Result, error) {
	inv, err := s.inventory(ctx)
	s.prober.Hold(inv.Containers())
	if err != nil {
		return nil, err
	}
	answers, err := s.prober.Probe(ctx)
	if err != nil {
		return nil, err
	}
	var snapshots []raft.Snapshot
	for _, db := range central.Databases() {
		snapshots = append(snapshots, inv.Snapshot(db, answers, s.names[string(db)]))
	}
	if why, blind := raft.Blindness(snapshots); blind {
		if inv.Outdated != nil {
			return nil, inv.Outdated
		}
		return nil, errors.New("cannot exec in any ovn-central pod: " + why)
	}
	result := raft.Judge(snapshots)
	if inv.Outdated != nil {
		result.Note("the list of pods is outdated, so leader labels are not judged: " + inv.Outdated.Error())
	}
	return result, nil
}

// inventory falls back on the pods last seen while the API server fails, since
// held streams may outlast that. A refusal is a decision, and ends them.
func (s *source) inventory(ctx context.Context) (raft.Inventory, error) {
	_, err := kube.Sync(ctx, s.pods, s.deployments, s.statefulSets, s.nodes)
	inv := raft.Inventory{
		Namespace: s.options.Namespace,
		Pods:      slices.Collect(maps.Values(s.pods.Items())),
		Workloads: slices.AppendSeq(slices.Collect(maps.Values(s.deployments.Items())),
			maps.Values(s.statefulSets.Items())),
		Nodes:    s.nodes.Items(),
		Outdated: err,
	}
	switch {
	case err != nil && (kube.IsDenied(err) || s.prober.Empty()):
		return raft.Inventory{}, err
	case len(inv.Pods)+len(inv.Workloads) == 0:
		return raft.Inventory{}, s.absence(ctx)
	default:
		return inv, nil
	}
}
