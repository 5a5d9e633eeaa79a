package workloads

import (
	"fmt"
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

// budget is a PodDisruptionBudget.
type budget struct {
	key      kube.Key
	selector selector
	allowed  int
	// lagging is true if its status is of an older spec, and then it refuses everything.
	lagging bool
	// holdsUnready is true if it also refuses to let a pod go that is not ready.
	holdsUnready bool
	// database is set if it guards the primary of CloudNativePG's, which allows nothing by design.
	database string
}

func trimBudget(o *kube.Object) (*budget, bool) {
	spec, _ := kube.Decode[policyv1.PodDisruptionBudgetSpec](o.Spec)
	status, _ := kube.Decode[policyv1.PodDisruptionBudgetStatus](o.Status)
	policy := spec.UnhealthyPodEvictionPolicy
	b := &budget{
		key:      o.Key(),
		selector: selectorOf(spec.Selector),
		allowed:  int(status.DisruptionsAllowed),
		lagging:  status.ObservedGeneration < o.Metadata.Generation,
		holdsUnready: status.CurrentHealthy < status.DesiredHealthy &&
			(policy == nil || *policy != policyv1.AlwaysAllow),
	}
	for _, ref := range o.Metadata.OwnerReferences {
		switch {
		case ref.Kind == kindInstance: // as old KubeVirts made for each VM, which is judged by itself
			return nil, false
		case ref.Kind == "Cluster" && strings.HasSuffix(o.Metadata.Name, "-primary"):
			b.database = check.Label(ref.Name)
		}
	}
	return b, true
}

// budgetStake is a budget with the pods that a drain would have to evict under it.
type budgetStake struct {
	*budget
	pods []guardedPod
	// standbys are the nodes to which a database's primary could switch.
	standbys []string
}

type guardedPod struct {
	node          string
	ready, pinned bool
	// twice is true if another budget selects it too, which Kubernetes takes for a reason to refuse.
	twice bool
}

func (a *assessor) budgetStakes() (all []budgetStake) {
	if len(a.budgets) == 0 {
		return nil
	}
	budgets := a.budgets.sorted()
	selecting := indexSelectors(budgets, func(b *budget) selector { return b.selector })
	guarded := map[*budget][]guardedPod{}
	for _, p := range a.pods.sorted() {
		if p.Pending || p.deleting() || p.static || p.owner.kind == kindDaemonSet {
			continue
		}
		matching := selecting.of(p.labels)
		for _, b := range matching {
			guarded[b] = append(guarded[b], guardedPod{p.node, p.Ready, a.isPinned(p), len(matching) > 1})
		}
	}
	for _, b := range budgets {
		if len(guarded[b]) > 0 {
			all = append(all, budgetStake{b, guarded[b], a.standbysOf(b)})
		}
	}
	return all
}

func (a *assessor) standbysOf(b *budget) (nodes []string) {
	if b.database == "" {
		return nil
	}
	for _, p := range a.databasePods()[b.database] {
		if n := a.nodes[p.node]; a.isHealthy(p) && n != nil && !n.cordoned && !b.selector.matches(p.labels) {
			nodes = append(nodes, p.node)
		}
	}
	return nodes
}

func (b budgetStake) nodes() (nodes []string) {
	for _, p := range b.pods {
		nodes = append(nodes, p.node)
	}
	return nodes
}

func (b budgetStake) objections(q question) (findings []check.Finding) {
	why := b.refusal(q)
	if why == "" {
		return nil
	}
	for _, node := range q.among(b.nodes()) {
		findings = append(findings, blocked(node, b.key, "budget",
			fmt.Sprintf("The drain of %s would hang on the disruption budget %s: %s.", node, b.key, why),
			check.Advice("Its owner must add a replica, repair one, or agree to a stop. See what it counts:"),
			check.Kubectl(b.key.Namespace, "describe poddisruptionbudget %s", b.key.Name)))
	}
	return findings
}

// refusal is empty if the drain would end. A budget that allows too few frees itself, unless the evicted pods
// cannot move.
func (b budgetStake) refusal(q question) string {
	var leaving, ready, pinned int
	twice := false
	for _, p := range b.pods {
		if !q.asks(p.node) {
			continue
		}
		leaving++
		twice = twice || p.twice
		if p.ready {
			ready++
		}
		if p.ready && p.pinned {
			pinned++
		}
	}
	switch {
	case leaving == 0:
		return ""
	case twice:
		return "a pod that two budgets select cannot be evicted"
	case b.database != "" && slices.ContainsFunc(b.standbys, func(node string) bool { return !q.asks(node) }):
		return ""
	case b.database != "":
		return "the database has no ready replica on another, uncordoned node to switch to"
	case b.lagging && (ready > 0 || b.holdsUnready):
		return "its status is out of date, so it refuses every eviction"
	case ready > 0 && b.allowed == 0:
		return "it allows no disruption"
	case ready > b.allowed && pinned >= b.allowed:
		return fmt.Sprintf("it allows %d of the %d pods there, and their local volumes keep them from moving",
			b.allowed, ready)
	case leaving > ready && b.holdsUnready:
		return "it has too few healthy pods to let even one go that is not ready"
	default:
		return ""
	}
}
