package flux

import (
	"maps"
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// The kinds of work in progress.
const (
	workRelease = "release"
	workSource  = "source"
	workPackage = "Package"
)

// judgement is a verdict in the making. A healthy release leaves no trace in it but in the counts.
type judgement struct {
	domain.Verdict
	releases domain.Releases
	chains   []link
	// suspects are the roots whose pods would tell more.
	suspects []kube.Key
}

// link is one release in the chain behind a root, or the root itself.
type link struct{ object, root ref }

// snapshot is everything the judge knows.
type snapshot struct {
	*layout
	progress map[kube.Key]progress
	// chartSources are by kind.
	chartSources map[string]map[kube.Key]chartSource
	pods         podEvidence
	kubernetes   helm.Minor
	now          time.Time
	// partial is true for files. holds reports whether an object that is not seen does not exist.
	partial bool
	holds   func(kind, namespace string) bool
}

func (s snapshot) chartSourceOf(r ref) (chartSource, bool) {
	found, exists := s.chartSources[r.kind][r.Key]
	return found, exists
}

// judge is a pure function of the snapshot.
func judge(s snapshot) *judgement {
	w := newWaits(s)
	j := &judgement{releases: domain.Releases{Total: len(s.progress), Ready: len(s.progress) - w.notReady}}
	roots := w.roots()
	j.addRoots(w, roots)
	explained := j.addChains(w, roots)
	for node := range w.keys {
		if !explained[node] {
			j.addUnexplained(w, node)
		}
	}
	j.addHazards(w, roots)
	j.judgeKubernetes(s.kubernetes)
	j.Expires = w.expires
	check.Sort(j.Findings)
	return j
}

// addRoots reports each root with what it blocks.
func (j *judgement) addRoots(w *waits, roots map[int]check.Finding) {
	nodes := slices.Sorted(maps.Keys(roots))
	awaited := slices.DeleteFunc(slices.Clone(nodes), func(node int) bool { return len(w.waiters[node]) == 0 })
	counts := w.countWaiters(awaited)
	held := &holdings{graph: w.graph}
	for _, node := range nodes {
		root, f := w.keys[node], roots[node]
		f.HoldsUp = held.of(node)
		f.Blocked = new(counts[node])
		f.Chain = chainOf(w.waitersOf(node, counts[node]))
		j.Add(f)
		timedOut := f.Labels["cause"] == causeWorkloadNotReady || f.Labels["cause"] == causeHookFailed
		if timedOut && !w.progress[root.Key].trouble.remote {
			j.suspects = append(j.suspects, root.Key)
		}
	}
}

// addChains puts each waiter behind the first root that it waits for, and returns the nodes that roots account for.
func (j *judgement) addChains(w *waits, roots map[int]check.Finding) (explained []bool) {
	explained = make([]bool, len(w.keys))
	w.walks++
	for _, node := range slices.Sorted(maps.Keys(roots)) {
		root := w.keys[node]
		j.chains = append(j.chains, link{root, root})
		explained[node] = true
		w.walk([]int{node}, func(waiter int) (deeper, stop bool) {
			if _, isRoot := roots[waiter]; !isRoot {
				j.chains = append(j.chains, link{w.keys[waiter], root})
			}
			explained[waiter] = true
			return true, false
		})
	}
	return explained
}

// addUnexplained takes what no root holds up: it is on its way, or suspended.
func (j *judgement) addUnexplained(w *waits, node int) {
	object := w.keys[node]
	inProgress := func(kind string) {
		work := domain.Work{Kind: kind, Subject: object.Key, Deadline: w.deadlineOf(node)}
		if made := w.releases[object.Key].rendered; kind == workRelease && made > 0 {
			work.Rendered = time.Unix(made, 0)
		}
		j.Pending = append(j.Pending, work)
	}
	t := w.progress[object.Key].trouble
	s, _ := w.chartSourceOf(object)
	switch {
	case object.kind == kindCluster: // its add-ons are counted
	case s.waitsForUnnamed():
		j.LeaveOutObjects(1, "")
	case object.kind == kindPackage:
		inProgress(workPackage)
	case object.kind != kindRelease:
		if !s.suspended {
			inProgress(workSource)
		}
	case t == nil || (t.phase == suspended && t.ready):
	case t.phase == suspended:
		j.LeaveOutObjects(1, "")
	default:
		inProgress(workRelease)
	}
}

// addHazards leaves out those that have struck already.
func (j *judgement) addHazards(w *waits, roots map[int]check.Finding) {
	for _, hazard := range w.hazards {
		node, troubled := w.number[releaseRef(kube.Key{
			Namespace: hazard.Labels["release_namespace"],
			Name:      hazard.Labels["release"],
		})]
		root := roots[node]
		name := hazard.Labels["hazard"]
		struck := (name == hazardLatentDeadlock && root.Check == check.HelmReleaseDeadlock) ||
			(name == hazardForce && root.Labels["cause"] == causeForceConflict)
		if !troubled || !struck {
			j.Add(hazard)
		}
	}
}

func aboutRelease(name check.Name, key kube.Key, extra check.Labels, cause string, remedy ...check.Step) check.Finding {
	labels := check.Labels{"release_namespace": key.Namespace, "release": key.Name}
	maps.Copy(labels, extra)
	return check.New(name, labels, "HelmRelease "+key.String()+" "+cause+".", remedy...)
}
