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

// podEvidence is what was seen behind the roots that timed out.
type podEvidence struct {
	// pods holds those that are not ready, for each namespace that could be listed.
	pods map[string][]pod
	// workloads are those of a release whose message names none.
	workloads map[kube.Key][]ref
	// denied is a missing right, which fails the collector. Any other failure only costs a finding its detail.
	denied, failure error
}

// gatherEvidence lists pods only in the namespaces of the given roots.
func gatherEvidence(
	ctx context.Context, cluster kube.Cluster, roots []kube.Key, all map[kube.Key]progress,
) podEvidence {
	ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
	defer cancel()
	found := podEvidence{pods: map[string][]pod{}, workloads: map[kube.Key][]ref{}}
	for _, root := range roots[:min(len(roots), maxSuspects)] {
		t := all[root].trouble
		if len(t.objects)+len(t.candidates) == 0 {
			found.listWorkloads(ctx, cluster, root, t.targetNamespace)
		}
		for _, suspect := range suspectsOf(t, found.workloads[root]) {
			found.listPods(ctx, cluster, suspect.Namespace)
		}
	}
	return found
}

func (e *podEvidence) listPods(ctx context.Context, cluster kube.Cluster, namespace string) {
	if _, listed := e.pods[namespace]; listed || namespace == "" {
		return
	}
	e.pods[namespace] = nil
	e.noteError(cluster.Visit(ctx, kube.Resource{Plural: "pods", Namespace: namespace}, func(o *kube.Object) {
		if p, failing := trimPod(o); failing {
			e.pods[namespace] = append(e.pods[namespace], p)
		}
	}))
}

// listWorkloads goes by Flux's labels, for a controller that writes no inventory.
func (e *podEvidence) listWorkloads(ctx context.Context, cluster kube.Cluster, release kube.Key, namespace string) {
	for _, kind := range []string{"Deployment", kindStatefulSet, "DaemonSet"} {
		resource := kube.Resource{
			Group:     "apps",
			Plural:    strings.ToLower(kind) + "s",
			Namespace: namespace,
			Labels:    renderedBySelector(release),
		}
		e.noteError(cluster.Visit(ctx, resource, func(o *kube.Object) {
			e.workloads[release] = append(e.workloads[release], ref{kind, o.Key()})
		}))
	}
}

func (e *podEvidence) noteError(err error) {
	switch {
	case kube.IsDenied(err):
		e.denied = err
	case err != nil && !errors.Is(err, kube.ErrAbsent):
		e.failure = err
	}
}

func (e podEvidence) notes() []string {
	if e.failure == nil {
		return nil
	}
	return []string{"the pods behind stuck releases are not read: " + e.failure.Error()}
}
