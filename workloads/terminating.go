package workloads

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const terminationLimit = 15 * time.Minute

// namespaceObject is a Namespace. All of it is zero unless that is being deleted.
type namespaceObject struct {
	deleted time.Time
	// kinds and finalizers are those that are left in it.
	kinds, finalizers []string
	// undiscovered is true if an API that does not answer keeps its content from being listed.
	undiscovered bool
}

var (
	leftKindPattern      = regexp.MustCompile(`([a-z0-9.-]+?)\.? has \d+ resource instances`)
	leftFinalizerPattern = regexp.MustCompile(`([\w./-]+) in \d+ resource instances`)
)

func trimNamespace(o *kube.Object) (*namespaceObject, bool) {
	n := &namespaceObject{deleted: kube.Time(o.Metadata.DeletionTimestamp)}
	if o.Deleting() {
		status, _ := kube.Decode[helm.Status](o.Status)
		n.kinds = namesIn(status.Condition("NamespaceContentRemaining"), leftKindPattern)
		n.finalizers = namesIn(status.Condition("NamespaceFinalizersRemaining"), leftFinalizerPattern)
		n.undiscovered = status.Condition("NamespaceDeletionDiscoveryFailure").Status == "True"
	}
	return n, true
}

func namesIn(c helm.Condition, pattern *regexp.Regexp) (names []string) {
	const maxNames = 20
	for _, groups := range pattern.FindAllStringSubmatch(c.Message, maxNames) {
		names = append(names, strings.Clone(groups[1]))
	}
	return names
}

func (n *namespace) terminating() bool { return n.object != nil && !n.object.deleted.IsZero() }

func (a *assessor) judgeTermination() {
	if deadline := a.object.deleted.Add(terminationLimit); a.now.Before(deadline) {
		a.Await(workNamespace, kube.Key{Namespace: a.name, Name: a.name}, deadline)
	} else {
		a.Add(a.object.stuckFinding(a.name))
	}
	for name := range a.monitors {
		a.excuse(name)
	}
}

func (n *namespaceObject) stuckFinding(name string) check.Finding {
	detail := fmt.Sprintf("Namespace %s has been terminating since %s. Kinds that are left: %s. Finalizers: %s.",
		name, n.deleted.Format("2006-01-02 15:04:05 MST"),
		cmp.Or(check.List(n.kinds), "none named"), cmp.Or(check.List(n.finalizers), "none named"))
	steps := check.Steps("WARNING: do not remove a finalizer; what it guards, such as a volume, would be left behind. "+
		"Repair the controller that owns it. This shows what is left:",
		check.Command("kubectl describe namespace %s", name))
	if len(n.kinds) > 0 {
		steps = append(steps, check.Kubectl(name, "get %s", strings.Join(n.kinds, ",")))
	}
	if n.undiscovered {
		detail += " An aggregated API does not answer, so its content cannot be listed."
		steps = append(steps, check.Command("kubectl get apiservices"))
	}
	return check.New(check.NamespaceStuck, check.Labels{"stuck_namespace": name}, detail, steps...)
}
