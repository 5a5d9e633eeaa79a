package flux

import (
	"context"
	"errors"
	"strings"
	"time"

	"cozystack-exporter/internal/kube"
)

const (
	// evidenceInterval is how often the pods behind a root are listed again.
	evidenceInterval = 15 * time.Second
	// maxSuspects and evidenceTimeout keep a cluster in which everything fails from slowing the verdict.
	maxSuspects     = 30
	evidenceTimeout = 5 * time.Second
)

// gatherEvidence lists pods only in the namespaces of the given roots. What
// cannot be read costs a finding its detail, and is no failure.
func gatherEvidence(ctx context.Context, cluster kube.Cluster, roots []kube.Key, all map[kube.Key]progress) (found podEvidence, notes []string) {
	ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
	defer cancel()
	found = podEvidence{pods: map[string][]pod{}, workloads: map[kube.Key][]ref{}}
	for _, root := range roots[:min(len(roots), maxSuspects)] {
		t := all[root].trouble
		if len(t.objects)+len(t.candidates) == 0 {
			found.workloads[root] = workloadsOf(ctx, cluster, root, t.targetNamespace)
		}
		for _, suspect := range suspectsOf(t, found.workloads[root]) {
			if err := found.listPods(ctx, cluster, suspect.Namespace); err != nil && !errors.Is(err, kube.ErrAbsent) {
				notes = []string{"the pods behind stuck releases are not read: " + err.Error()}
			}
		}
	}
	return found, notes
}

func (e podEvidence) listPods(ctx context.Context, cluster kube.Cluster, namespace string) error {
	if _, listed := e.pods[namespace]; listed || namespace == "" {
		return nil
	}
	e.pods[namespace] = nil
	return cluster.Visit(ctx, kube.Resource{Plural: "pods", Namespace: namespace}, func(o *kube.Object) {
		if p, failing := trimPod(o); failing {
			e.pods[namespace] = append(e.pods[namespace], p)
		}
	})
}

// workloadsOf goes by Flux's labels, for a controller that writes no inventory.
func workloadsOf(ctx context.Context, cluster kube.Cluster, release kube.Key, namespace string) (workloads []ref) {
	for _, kind := range []string{"Deployment", kindStatefulSet, "DaemonSet"} {
		resource := kube.Resource{Group: "apps", Plural: strings.ToLower(kind) + "s", Namespace: namespace, Labels: renderedBySelector(release)}
		_ = cluster.Visit(ctx, resource, func(o *kube.Object) { workloads = append(workloads, ref{kind, o.Key()}) })
	}
	return workloads
}
