package ovn

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"cozystack-exporter/internal/kube"
)

// Options say where ovn-central is and how to ask it.
type Options struct {
	Namespace string
	Selector  labels.Selector
	// Timeout bounds one database's answer. It is rounded up to whole seconds.
	Timeout time.Duration
	// Patient makes Read wait out an election or a relabelling that is under
	// way, for callers that get no later round to correct this one.
	Patient bool
}

// Source reads and judges a live cluster. One goroutine at a time may use it.
type Source struct {
	options      Options
	pods         *kube.View[pod]
	deployments  *kube.View[workload]
	statefulSets *kube.View[workload]
	startProber  func(pod) *prober
	probers      map[string]*prober
	elections    map[string]*elections
	last         *Verdict
}

// NewSource returns a source whose exec streams end with ctx.
func NewSource(ctx context.Context, hub *kube.Hub, options Options) *Source {
	workloads := func(plural string) *kube.View[workload] {
		return kube.Watch(hub, kube.Resource{Group: "apps", Plural: plural, Namespace: options.Namespace}, trimWorkload(options.Selector))
	}
	return &Source{
		options:      options,
		pods:         kube.Watch(hub, kube.Resource{Plural: "pods", Namespace: options.Namespace, Labels: options.Selector.String()}, trimPod),
		deployments:  workloads("deployments"),
		statefulSets: workloads("statefulsets"),
		startProber:  func(p pod) *prober { return startProber(ctx, hub.Client.Exec, p) },
		probers:      map[string]*prober{},
		elections:    map[string]*elections{"nb": newElections(), "sb": newElections()},
	}
}

// Read asks every member and judges the answers.
func (s *Source) Read(ctx context.Context) (*Verdict, error) {
	started := time.Now()
	verdict, err := s.look(ctx)
	for looks := 1; err == nil && s.deservesAnotherLook(verdict, looks, time.Since(started)); looks++ {
		if !kube.Sleep(ctx, lookPause) {
			return nil, context.Cause(ctx)
		}
		verdict, err = s.look(ctx)
	}
	if s.last = verdict; err != nil {
		return nil, err
	}
	for i, db := range verdict.Databases {
		verdict.Databases[i].LeaderChanges = s.elections[db.Name].observe(db)
	}
	return verdict, nil
}

func (s *Source) look(ctx context.Context) (*Verdict, error) {
	inv, err := s.inventory(ctx)
	s.holdStreamsTo(inv.pods)
	if err != nil {
		return nil, err
	}
	answers := s.probe(ctx, inv.pods)
	var snapshots []snapshot
	for _, db := range databases() {
		snapshots = append(snapshots, inv.snapshot(db, answers))
	}
	if why, blind := blindness(snapshots); blind {
		if inv.outdated != nil {
			return nil, inv.outdated
		}
		return nil, errors.New("cannot exec in any ovn-central pod: " + why)
	}
	verdict := judge(snapshots)
	if inv.outdated != nil {
		verdict.Notes = append(verdict.Notes, "the list of pods is outdated, so leader labels are not judged: "+inv.outdated.Error())
	}
	return verdict, nil
}

// inventory falls back on the pods last seen while the API server fails, since
// held streams may outlast that. A refusal is a decision, and ends them.
func (s *Source) inventory(ctx context.Context) (inventory, error) {
	_, err := kube.Sync(ctx, s.pods, s.deployments, s.statefulSets)
	inv := inventory{
		namespace: s.options.Namespace,
		pods:      slices.Collect(maps.Values(s.pods.Items())),
		workloads: slices.AppendSeq(slices.Collect(maps.Values(s.deployments.Items())), maps.Values(s.statefulSets.Items())),
		outdated:  err,
	}
	switch {
	case err != nil && (kube.IsDenied(err) || len(s.probers) == 0):
		return inventory{}, err
	case len(inv.pods)+len(inv.workloads) == 0:
		return inventory{}, s.absence()
	default:
		return inv, nil
	}
}

func (s *Source) absence() error {
	hint := "plain Kube-OVN needs --ovn.namespace=kube-system"
	if s.options.Namespace == "kube-system" {
		hint = "Cozystack keeps it in cozy-kubeovn, not kube-system"
	}
	return fmt.Errorf("ovn-central (%s) is %w in namespace %s; %s", s.options.Selector, kube.ErrAbsent, s.options.Namespace, hint)
}

// holdStreamsTo keeps a prober for each running container, ready or not, and for no other.
func (s *Source) holdStreamsTo(pods []pod) {
	running := map[string]bool{}
	for _, p := range pods {
		if p.stopped != "" {
			continue
		}
		running[p.instance] = true
		if s.probers[p.instance] == nil {
			s.probers[p.instance] = s.startProber(p)
		}
	}
	for instance, p := range s.probers {
		if !running[instance] {
			p.stop()
			delete(s.probers, instance)
		}
	}
}

func (s *Source) probe(ctx context.Context, pods []pod) map[string]map[database]answer {
	answers := map[string]map[database]answer{}
	var mu sync.Mutex
	var probes sync.WaitGroup
	for _, p := range pods {
		if prober := s.probers[p.instance]; prober != nil {
			probes.Go(func() {
				found := prober.probe(ctx, s.options.Timeout)
				mu.Lock()
				defer mu.Unlock()
				answers[p.key.Name] = found
			})
		}
	}
	probes.Wait()
	return answers
}

// blindness reports whether no member at all could be asked, and why.
func blindness(snapshots []snapshot) (why string, blind bool) {
	for _, s := range snapshots {
		if s.missingPods > 0 {
			return "", false
		}
		for _, m := range s.members {
			if m.state != stateUnreachable {
				return "", false
			}
			why = m.why
		}
	}
	return why, true
}
