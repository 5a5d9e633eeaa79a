// Package cause links findings to the root that they follow from, whichever collectors found them.
package cause

import (
	"slices"

	"cozystack-exporter/internal/check"
)

// Link gives each finding its roots, and each root the hits of all that follows from it.
// The findings must be sorted, since of two roots the earlier is the cause.
func Link(findings []check.Finding) {
	g := newGraph(findings)
	for i := range findings {
		for _, root := range g.rootsOf(i) {
			if root != i {
				follow(&findings[i], &findings[root])
			}
		}
	}
	for i := range findings {
		findings[i].Hits = worstOfEach(findings[i].Hits)
	}
}

func follow(symptom, root *check.Finding) {
	cause := check.Cause{Check: root.Check, Labels: root.Labels}
	symptom.Roots = append(symptom.Roots, cause)
	if symptom.CausedBy == nil {
		symptom.CausedBy = &cause
	}
	root.Hits = append(root.Hits, symptom.Hits...)
}

func worstOfEach(hits []check.Hit) []check.Hit {
	slices.SortFunc(hits, check.Hit.Compare)
	return slices.CompactFunc(hits, func(a, b check.Hit) bool {
		a.State = b.State
		return a == b
	})
}

// graph refers to findings by their index.
type graph struct {
	findings []check.Finding
	about    map[check.Thing][]int
	roots    [][]int
	visiting []bool
}

func newGraph(findings []check.Finding) *graph {
	g := &graph{
		findings: findings,
		about:    map[check.Thing][]int{},
		roots:    make([][]int, len(findings)),
		visiting: make([]bool, len(findings)),
	}
	for i, f := range findings {
		findings[i].Hits = slices.Clone(f.Hits) // the verdict keeps its own
		for _, thing := range f.About {
			g.about[thing] = append(g.about[thing], i)
		}
	}
	return g
}

// rootsOf is the finding itself if nothing explains it. A cycle is cut where it closes.
func (g *graph) rootsOf(i int) []int {
	if g.roots[i] != nil {
		return g.roots[i]
	}
	g.visiting[i] = true
	var roots []int
	for _, thing := range g.findings[i].Needs {
		for _, cause := range g.about[thing] {
			if !g.visiting[cause] && mayExplain(g.findings[cause], g.findings[i]) {
				roots = append(roots, g.rootsOf(cause)...)
			}
		}
	}
	g.visiting[i] = false
	if len(roots) == 0 {
		roots = []int{i}
	}
	slices.Sort(roots)
	g.roots[i] = slices.Compact(roots)
	return g.roots[i]
}

// mayExplain keeps a finding from hiding behind one that gets less attention.
func mayExplain(cause, symptom check.Finding) bool {
	return cause.Severity == check.Critical || (cause.Severity == check.Warning && symptom.Severity != check.Critical)
}
