// Package flux follows every release that is not Ready to the root of its
// trouble, and finds what will fail in the next upgrade.
package flux

import (
	"maps"
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/table"
)

// Verdict is the judgement of all HelmReleases. A healthy one leaves no trace but in the counts.
type Verdict struct {
	Releases, Ready int
	// InProgress counts what is on its way, by the noun for it.
	InProgress map[string]int
	Findings   []check.Finding
	// NotJudged counts suspended releases that are not Ready and hold nothing up.
	NotJudged int
	// Notes say what could not be judged.
	Notes []string

	chains []link
	// suspects are the roots whose pods would tell more.
	suspects []kube.Key
	// expires is when time alone changes the verdict, or zero.
	expires time.Time
}

// link is one release in the chain behind a root, or the root itself.
type link struct{ object, root ref }

// snapshot is everything the judge knows.
type snapshot struct {
	*layout
	progress map[kube.Key]progress
	// supplies are by kind.
	supplies   map[string]map[kube.Key]supply
	pods       podEvidence
	kubernetes helm.Minor
	now        time.Time
	// partial is true for files. holds reports whether an object that is not seen does not exist.
	partial bool
	holds   func(kind, namespace string) bool
}

func (s snapshot) supplyOf(r ref) (supply, bool) {
	found, exists := s.supplies[r.kind][r.Key]
	return found, exists
}

// judge is a pure function of the snapshot.
func judge(s snapshot) Verdict {
	w := newWaits(s)
	v := Verdict{Releases: len(s.progress), Ready: len(s.progress) - w.notReady, InProgress: map[string]int{}}
	roots := w.roots()
	explained := v.addRoots(w, roots)
	for node, object := range w.keys {
		if !explained[node] {
			v.countUnexplained(w, object)
		}
	}
	v.addHazards(w, roots)
	v.judgeKubernetes(s.kubernetes)
	v.expires = w.expires
	check.Sort(v.Findings)
	return v
}

// addRoots reports each root with what it blocks, and returns the nodes that the roots account for.
func (v *Verdict) addRoots(w *waits, roots map[int]check.Finding) (explained []bool) {
	explained = make([]bool, len(w.keys))
	for _, node := range slices.Sorted(maps.Keys(roots)) {
		root, f := w.keys[node], roots[node]
		v.chains, explained[node] = append(v.chains, link{root, root}), true
		direct, behind := w.waitersOf(node, func(waiter int) {
			if _, isRoot := roots[waiter]; !explained[waiter] && !isRoot {
				v.chains = append(v.chains, link{w.keys[waiter], root})
			}
			explained[waiter] = true
		})
		f.Blocked, f.Chain = new(direct.count+behind.count), chainOf(direct, behind)
		if v.Findings = append(v.Findings, f); f.Labels["cause"] == causeWorkloadNotReady || f.Labels["cause"] == causeHookFailed {
			v.suspects = append(v.suspects, root.Key)
		}
	}
	return explained
}

func (v *Verdict) countUnexplained(w *waits, object ref) {
	t := w.progress[object.Key].trouble
	switch s, _ := w.supplyOf(object); {
	case object.kind == kindPackage:
		v.InProgress[kindPackage]++
	case object.kind != kindRelease:
		if !s.suspended {
			v.InProgress["source"]++
		}
	case t == nil || (t.phase == suspended && t.ready):
	case t.phase == suspended:
		v.NotJudged++
	default:
		v.InProgress["release"]++
	}
}

// addHazards leaves out those that have struck already.
func (v *Verdict) addHazards(w *waits, roots map[int]check.Finding) {
	for _, hazard := range w.hazards {
		node, troubled := w.number[releaseRef(kube.Key{Namespace: hazard.Labels["release_namespace"], Name: hazard.Labels["release"]})]
		root, name := roots[node], hazard.Labels["hazard"]
		struck := (name == hazardLatentDeadlock && root.Check == check.HelmReleaseDeadlock) || (name == hazardForce && root.Labels["cause"] == causeForceConflict)
		if !troubled || !struck {
			v.Findings = append(v.Findings, hazard)
		}
	}
}

func aboutRelease(name check.Name, key kube.Key, extra check.Labels, cause string, remedy ...check.Step) check.Finding {
	labels := check.Labels{"release_namespace": key.Namespace, "release": key.Name}
	maps.Copy(labels, extra)
	return check.New(name, labels, "HelmRelease "+key.String()+" "+cause+".", remedy...)
}

// Tables lists each root, and what waits behind it.
func (v *Verdict) Tables() []*table.Table {
	t := table.New("chains", "Stuck chains", "OBJECT", "STATE")
	for _, l := range v.chains {
		if l.object == l.root {
			t.Add(true, l.object.String(), "stuck: the root of its chain")
		} else {
			t.Add(false, l.object.String(), "waits on "+l.root.String())
		}
	}
	return []*table.Table{t.TroubleFirst()}
}
