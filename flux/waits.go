package flux

import (
	"time"

	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

// waits is the graph of all that is not simply Ready, with an edge from each
// such object to each other that it is waiting for now.
type waits struct {
	snapshot
	graph
	waiters  [][]int
	notReady int
	// newest is the last time that a release's Ready changed, by branch of tenants, in Unix seconds.
	newest map[string]int64
	// lacks lists, for a release, the dependencies that certainly do not exist.
	lacks map[kube.Key][]kube.Key
	// expires is the earliest deadline that has been asked about, and has not passed.
	expires time.Time
	// deadlines are by node. inherited marks those that have taken in the deadlines of what they wait for.
	deadlines []time.Time
	inherited []bool

	// visited marks the nodes that a walk has reached with its number, so that no walk has to clear it.
	visited []int
	walks   int
}

func newWaits(s snapshot) *waits {
	w := &waits{snapshot: s, lacks: map[kube.Key][]kube.Key{}}
	w.graph = newGraph(w.troubled())
	writers := w.pendingPackages()
	for _, node := range w.keys {
		if node.kind == kindRelease {
			w.linkRelease(node, writers)
		} else {
			w.linkChartSource(node)
		}
	}
	w.deadlines = make([]time.Time, len(w.keys))
	w.inherited = make([]bool, len(w.keys))
	w.waiters = w.reversed()
	w.visited = make([]int, len(w.keys))
	return w
}

func (w *waits) troubled() (nodes []ref) {
	w.newest = map[string]int64{}
	for key, p := range w.progress {
		branch := tenancy.Branch(key.Namespace)
		w.newest[branch] = max(w.newest[branch], p.changed)
		if p.trouble == nil {
			continue
		}
		nodes = append(nodes, releaseRef(key))
		if !p.trouble.ready {
			w.notReady++
		}
		if p.trouble.phase == unconnected {
			nodes = append(nodes, ref{kindCluster, p.trouble.kubeconfig})
		}
		if p.trouble.phase == fetching && p.trouble.fileLost {
			if _, exists := w.chartSourceOf(p.trouble.source); exists {
				nodes = append(nodes, p.trouble.source)
			}
		}
	}
	for key := range w.missing {
		nodes = append(nodes, releaseRef(key))
	}
	for kind, all := range w.chartSources {
		for key, s := range all {
			if s.troubled() {
				nodes = append(nodes, ref{kind, key})
			}
		}
	}
	return nodes
}

// newestAround leaves out other tenants, whose activity says nothing about a namespace's controllers.
func (w *waits) newestAround(namespace string) time.Time {
	if newest := max(w.newest[""], w.newest[tenancy.Branch(namespace)]); newest > 0 {
		return time.Unix(newest, 0)
	}
	return time.Time{}
}

// pendingPackages gives, for a release that does not exist, the Package that is yet to write it.
func (w *waits) pendingPackages() map[kube.Key]ref {
	writers := map[kube.Key]ref{}
	for _, node := range w.keys {
		if node.kind == kindPackage {
			for _, release := range w.chartSources[kindPackageSource][node.Key].installs {
				writers[release] = node
			}
		}
	}
	return writers
}

// packageMissingADependency returns a release's Package if that lacks another, which is then the one finding.
func (w *waits) packageMissingADependency(o owner) (ref, bool) {
	own := ref{kindPackage, kube.Key{Name: o.name}}
	s, _ := w.chartSourceOf(own)
	return own, o.kind == kindPackage && s.troubled() && len(w.missingPackages(s)) > 0
}

func (w *waits) linkRelease(node ref, writers map[kube.Key]ref) {
	r := w.releases[node.Key]
	t := w.progress[node.Key].trouble
	for _, missing := range w.missing[node.Key] {
		writer, toCome := writers[missing]
		if !toCome {
			writer, toCome = w.packageMissingADependency(r.owner)
		}
		if toCome && t != nil && !t.ready {
			w.link(node, writer, false)
		} else if !toCome && w.certainlyLacks(node.Key, missing) {
			w.lacks[node.Key] = append(w.lacks[node.Key], missing)
		}
	}
	if t.blocks() {
		w.linkParent(r.renderedBy, node)
	}
	if t == nil || t.ready || t.phase == deleting {
		return
	}
	for _, d := range r.dependsOn {
		// What a readyExpr wants is not known here, so it counts only where Flux blames it.
		if (d.custom && d.key == t.named) || (!d.custom && w.progress[d.key].trouble.blocks()) {
			w.link(node, releaseRef(d.key), false)
		}
	}
	w.linkBlamed(node, r, t)
}

// linkBlamed follows what Flux's message names.
func (w *waits) linkBlamed(node ref, r helmRelease, t *trouble) {
	switch {
	case t.phase == unconnected:
		w.link(node, ref{kindCluster, t.kubeconfig}, false)
	case t.phase == fetching:
		w.link(node, t.source, false)
		if _, exists := w.chartSourceOf(t.source); !exists && r.owner.kind == kindPackage {
			w.link(node, ref{kindPackageSource, kube.Key{Name: r.owner.name}}, false)
		}
	case t.phase == failed && t.cause == causeWorkloadNotReady && !t.remote:
		for _, object := range t.objects {
			if object.kind != kindRelease || w.progress[object.Key].trouble.blocks() {
				w.link(node, object, true)
			}
		}
	}
}

// linkParent applies only while the parent is in, or has timed out of, the wait for its objects.
func (w *waits) linkParent(parent kube.Key, child ref) {
	t := w.progress[parent].trouble
	if t == nil || t.ready || !w.waitsForChildren(parent) || !w.renders(parent, child) {
		return
	}
	if t.phase == running || t.phase == unobserved || (t.phase == failed && t.cause == causeWorkloadNotReady) {
		w.link(releaseRef(parent), child, true)
	}
}

func (w *waits) linkChartSource(node ref) {
	s, _ := w.chartSourceOf(node)
	for _, needed := range s.needs {
		w.link(node, needed, false)
	}
	w.linkParent(s.renderedBy, node)
}

// certainlyLacks takes Flux's word over that of files, which are a part of the truth.
func (w *waits) certainlyLacks(release, dependency kube.Key) bool {
	if !w.partial {
		return true
	}
	if t := w.progress[release].trouble; t != nil && t.named == dependency {
		return t.namedMissing
	}
	others := w.inNamespace[dependency.Namespace]
	if release.Namespace == dependency.Namespace {
		others--
	}
	return others > 0 && w.holds(kindRelease, dependency.Namespace)
}

// overdue gives a node its deadline, and reports whether that has passed. A start that is not known gives none.
func (w *waits) overdue(node int, since time.Time, limit time.Duration) bool {
	if since.IsZero() {
		return false
	}
	deadline := since.Add(limit)
	if w.now.After(deadline) {
		return true
	}
	w.deadlines[node] = kube.Later(w.deadlines[node], deadline)
	if w.expires.IsZero() || deadline.Before(w.expires) {
		w.expires = deadline
	}
	return false
}

// deadlineOf is a node's own deadline, or the last of those that it waits for.
func (w *waits) deadlineOf(node int) time.Time {
	if !w.inherited[node] {
		w.inherited[node] = true
		for _, e := range w.edges[node] {
			w.deadlines[node] = kube.Later(w.deadlines[node], w.deadlineOf(e.to))
		}
	}
	return w.deadlines[node]
}
