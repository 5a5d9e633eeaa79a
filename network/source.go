package network

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podexec"
)

const (
	// compareInterval is how often all ports are compared while nothing is amiss.
	compareInterval = 5 * time.Minute
	recheckPause    = time.Second
	// maxRechecking bounds a round in which one candidate follows another.
	maxRechecking = 25 * time.Second
)

// source reads and judges the network. One goroutine at a time may use it.
type source struct {
	namespace                     string
	cluster                       kube.Cluster
	raftUnwatched, nodesUnwatched bool
	nodes                         *kube.View[node]
	deployments, daemonSets       *kube.View[workload]
	pods                          *kube.View[pod]
	pending                       *kube.View[pendingPod]
	subnets                       *kube.View[subnet]
	prober                        prober
	compareDue                    time.Time
	// unbound are the ports that every comparison since the last due one has missed in SB.
	unbound   []string
	firstSeen firstSeen
}

// newSource returns a source whose exec streams end with ctx.
func newSource(ctx context.Context, env domain.Env) *source {
	hub, options := env.Hub, env.OVN
	workloads := func(plural string) *kube.View[workload] {
		return kube.Watch(hub, kube.Resource{Group: "apps", Plural: plural, Namespace: options.Namespace},
			trimWorkload(options.Selector))
	}
	return &source{
		namespace:      options.Namespace,
		cluster:        hub,
		raftUnwatched:  !env.Runs("ovn"),
		nodesUnwatched: !env.Runs("workloads"),
		nodes:          kube.Watch(hub, kube.Nodes(), trimNode),
		deployments:    workloads("deployments"),
		daemonSets:     workloads("daemonsets"),
		pods: kube.Watch(hub, kube.Resource{Plural: "pods", Namespace: options.Namespace},
			trimPod(options.Selector)),
		pending: kube.Watch(hub, kube.Resource{Plural: "pods", Fields: "status.phase=Pending"}, trimPendingPod),
		subnets: kube.Watch(hub, kube.Resource{Group: "kubeovn.io", Plural: "subnets"}, trimSubnet),
		prober:  prober{central.NewPool(ctx, hub.Exec, maxAnswerMiB), options.Timeout},
	}
}

// read looks until each candidate has passed or has lasted, so that one round gives a verdict.
func (s *source) read(ctx context.Context) (*domain.Verdict, error) {
	began := time.Now()
	for looked := began; ; looked = time.Now() {
		j, err := s.look(ctx)
		if err != nil {
			s.firstSeen = nil
			return nil, err
		}
		confirmed, undecided := s.firstSeen.update(j.candidates, looked, began, s.cluster.Partial())
		if !undecided || time.Since(began) > maxRechecking {
			j.confirm(confirmed)
			if undecided {
				j.Pending = append(j.Pending,
					domain.Work{
						Kind:     "network change",
						Subject:  kube.Key{Name: s.namespace},
						Deadline: looked.Add(reconnectPatience),
					})
			}
			return j.verdict(), nil
		}
		if !kube.Sleep(ctx, recheckPause) {
			return nil, context.Cause(ctx)
		}
	}
}

func (s *source) look(ctx context.Context) (*judgement, error) {
	if _, err := kube.Sync(ctx, s.pods, s.deployments, s.daemonSets, s.nodes, s.pending, s.subnets); err != nil {
		s.prober.Hold(nil)
		return nil, err
	}
	taken, containers := s.snapshot()
	s.prober.Hold(containers)
	if len(taken.workloads)+len(taken.subnets)+len(containers) == 0 {
		if s.cluster.Partial() {
			return nil, kube.Absent("the files hold no Subnets, and none of Kube-OVN's workloads")
		}
		return nil, fmt.Errorf("the network of Kube-OVN is %w in namespace %s", kube.ErrAbsent, s.namespace)
	}
	if err := s.probe(ctx, taken); err != nil {
		return nil, err
	}
	j := judge(taken)
	if s.cluster.Partial() {
		j.LeaveOut("northd", "files do not show it")
		if s.subnets.Err() != nil {
			j.LeaveOut("subnets", "the files hold none")
		}
	}
	return j, nil
}

func (s *source) snapshot() (taken *snapshot, containers []podexec.Container) {
	taken = &snapshot{
		namespace:        s.namespace,
		now:              s.cluster.Now(),
		failedQueries:    map[string]error{},
		nodes:            s.nodes.Items(),
		pods:             s.pods.Items(),
		raftUnwatched:    s.raftUnwatched,
		nodesUnwatched:   s.nodesUnwatched,
		partial:          s.cluster.Partial(),
		daemonSetsKnown:  s.daemonSets.Holds(s.namespace),
		deploymentsKnown: s.deployments.Holds(s.namespace),
		subnetsUnserved:  s.subnets.Err() != nil && !s.cluster.Partial(),
		podsKnown:        s.pods.Holds(s.namespace),
		pending:          s.pending.Items(),
		subnets:          s.subnets.Items(),
		workloads:        maps.Clone(s.deployments.Items()),
	}
	maps.Copy(taken.workloads, s.daemonSets.Items())
	if s.cluster.Partial() {
		return taken, nil
	}
	for _, w := range taken.workloads {
		taken.expectsMembers = taken.expectsMembers || w.component == central.ContainerName
	}
	for _, p := range taken.pods {
		if p.component == central.ContainerName {
			taken.expectsMembers = true
			containers = append(containers, podexec.Container(p.Container))
		}
	}
	return taken, containers
}

// probe asks each member about itself, and then the leaders about their content.
func (s *source) probe(ctx context.Context, taken *snapshot) error {
	members, err := podexec.Each(s.prober.Pool, func(conn *podexec.Connection) *member {
		return new(s.prober.askMember(ctx, conn))
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		taken.members = append(taken.members, members[name])
	}
	if unasked := taken.withNorthd(unknown); len(unasked) > 0 && len(unasked) == len(members) {
		return fmt.Errorf("cannot exec in any ovn-central pod: %w", unasked[0].err)
	}
	if len(taken.withNorthd(active)) == 0 && !taken.lacksQuorum() {
		for _, m := range taken.members {
			s.prober.readRaft(ctx, m)
		}
	}
	if sb := taken.source(central.SB); sb != nil {
		taken.chassis, taken.failedQueries["chassis"] = query[chassis](ctx, s.prober, sb, "sb chassis")
	}
	if len(members) > 0 && !taken.lacksQuorum() {
		taken.unseenPorts, taken.failedQueries["ports"] = s.missingPorts(ctx, taken.source(central.NB),
			taken.source(central.SB))
	}
	maps.DeleteFunc(taken.failedQueries, func(_ string, err error) bool { return err == nil })
	return nil
}

// missingPorts compares all ports when that is due, and again for as long as a port is still missing that was so
// the time before.
func (s *source) missingPorts(ctx context.Context, nb, sb *member) ([]string, error) {
	names, err := s.prober.unseenPorts(ctx, nb)
	if err != nil || (len(s.unbound) == 0 && time.Now().Before(s.compareDue)) {
		return names, err
	}
	unbound, err := s.prober.unboundPorts(ctx, nb, sb)
	if err != nil {
		return names, err
	}
	slices.Sort(unbound)
	if len(s.unbound) > 0 {
		unbound = slices.DeleteFunc(unbound, func(name string) bool {
			_, before := slices.BinarySearch(s.unbound, name)
			return !before
		})
	}
	s.unbound = unbound
	s.compareDue = time.Now().Add(compareInterval)
	return slices.Compact(slices.Sorted(slices.Values(append(names, unbound...)))), nil
}
