package flux

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

const (
	// evidenceInterval is how often the pods behind a root are listed again.
	evidenceInterval = 15 * time.Second
	// These keep a cluster in which everything fails from slowing the verdict, and one namespace from taking it all.
	maxSearches     = 100
	evidenceTimeout = 5 * time.Second
	searchTimeout   = 2 * time.Second
)

// podEvidence is what was seen behind the roots that timed out.
type podEvidence struct {
	// namespaces are those that were searched.
	namespaces map[string]*namespaceEvidence
	// unsearched are the roots whose turn did not come.
	unsearched []kube.Key
	// denied is a missing right, which fails the collector. Any other failure only costs a finding its detail.
	denied, failure error
}

type namespaceEvidence struct {
	// failing has the first pod that is not ready of each workload. whole is true if no other can be.
	failing map[ref]pod
	whole   bool
	// workloads are by the release that rendered them. They are listed only for a message that names none.
	workloads map[kube.Key][]ref
}

// gatherEvidence lists pods only in the namespaces of the given roots, and in each of them once.
func gatherEvidence(
	ctx context.Context, cluster kube.Cluster, roots []kube.Key, all map[kube.Key]progress,
) podEvidence {
	ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
	defer cancel()
	e := podEvidence{namespaces: map[string]*namespaceEvidence{}}
	for _, root := range tenancy.InTurns(roots, kube.NamespaceOf) {
		t := all[root].trouble
		if _, searched := e.namespaces[t.namespace]; !searched &&
			(len(e.namespaces) >= maxSearches || ctx.Err() != nil) {
			e.unsearched = append(e.unsearched, root)
			continue
		}
		own := e.search(ctx, cluster, t.namespace)
		if len(t.objects)+len(t.candidates) == 0 && own.workloads == nil {
			own.workloads = e.listWorkloads(ctx, cluster, t.namespace)
		}
		for _, suspect := range e.suspectsOf(root, t) {
			if suspect.Namespace != "" && believable(root.Namespace, suspect.Namespace) {
				e.search(ctx, cluster, suspect.Namespace)
			}
		}
	}
	return e
}

// believable keeps a message that a tenant can word from pointing at the pods of others.
func believable(releaseNamespace, namespace string) bool {
	return tenancy.IsPlatform(releaseNamespace) || tenancy.Branch(releaseNamespace) == tenancy.Branch(namespace)
}

func (e *podEvidence) search(ctx context.Context, cluster kube.Cluster, namespace string) *namespaceEvidence {
	if found, searched := e.namespaces[namespace]; searched {
		return found
	}
	found := &namespaceEvidence{failing: map[ref]pod{}}
	e.namespaces[namespace] = found
	pods := kube.Resource{Plural: "pods", Namespace: namespace}
	err := e.visit(ctx, cluster, pods, func(o *kube.Object) { found.add(o, cluster.Now()) })
	found.whole = err == nil && cluster.Holds(pods, namespace)
	return found
}

func (n *namespaceEvidence) add(o *kube.Object, now time.Time) {
	p, failing := diagnose(o, now)
	if !failing {
		return
	}
	for _, workload := range workloadsOf(o) {
		if first, seen := n.failing[workload]; !seen || p.name < first.name {
			n.failing[workload] = p
		}
	}
}

// listWorkloads goes by Flux's labels, for a controller that writes no inventory.
func (e *podEvidence) listWorkloads(ctx context.Context, cluster kube.Cluster, namespace string) map[kube.Key][]ref {
	byRelease := map[kube.Key][]ref{}
	for _, kind := range []string{"Deployment", kindStatefulSet, "DaemonSet"} {
		resource := kube.Resource{Group: "apps", Plural: strings.ToLower(kind) + "s", Namespace: namespace}
		_ = e.visit(ctx, cluster, resource, func(o *kube.Object) {
			release := helm.RenderedBy(o)
			byRelease[release] = append(byRelease[release], ref{kind, o.Key()})
		})
	}
	return byRelease
}

// visit also notes its error.
func (e *podEvidence) visit(
	ctx context.Context, cluster kube.Cluster, r kube.Resource, visit func(*kube.Object),
) error {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	err := cluster.Visit(ctx, r, visit)
	switch {
	case kube.IsDenied(err):
		e.denied = err
	case err != nil && !errors.Is(err, kube.ErrAbsent):
		e.failure = err
	}
	return err
}

// in is empty for a namespace that was not searched.
func (e podEvidence) in(namespace string) namespaceEvidence {
	if found := e.namespaces[namespace]; found != nil {
		return *found
	}
	return namespaceEvidence{}
}

// suspectsOf lists the objects that a release may have timed out on.
func (e podEvidence) suspectsOf(release kube.Key, t *trouble) []ref {
	suspects := slices.Clone(t.objects)
	if len(suspects) == 0 {
		suspects = slices.Concat(t.candidates, e.in(t.namespace).workloads[release])
	}
	for i := range suspects {
		if suspects[i].makesPods() {
			suspects[i].Namespace = cmp.Or(suspects[i].Namespace, t.namespace)
		}
	}
	return suspects
}

func (e podEvidence) notes() (notes []string) {
	if e.failure != nil {
		notes = append(notes, "the pods behind stuck releases are not read: "+e.failure.Error())
	}
	if len(e.unsearched) > 0 {
		notes = append(notes, "too many releases are stuck to search the pods of "+check.ListOf(e.unsearched))
	}
	return notes
}
