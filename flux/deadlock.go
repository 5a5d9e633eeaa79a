package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
)

// smallGroup is the size up to which each member is shown a cycle through
// itself. Larger groups share one, which keeps the work linear.
const smallGroup = 12

// eachInGroup calls visit for each member of a cycle group, with a cycle in words and the remedy for it.
func (l *layout) eachInGroup(g graph, group []int, visit func(node int, cycle string, remedy []check.Step)) {
	var described string
	var remedy []check.Step
	for i, node := range group {
		if i == 0 || len(group) <= smallGroup {
			cycle := g.shortestCycle(node, group)
			described = g.describe(cycle)
			remedy = l.breakCycle(g, cycle)
		}
		visit(node, described, remedy)
	}
}

func (g graph) describe(cycle []edge) string {
	var text strings.Builder
	text.WriteString(g.keys[cycle[0].from].Key.String())
	for i, e := range cycle {
		if i == smallGroup {
			return text.String() + fmt.Sprintf(", and so on back to the first in %d more steps", len(cycle)-i)
		}
		if i > 0 {
			text.WriteString(", which")
		}
		if e.renders {
			text.WriteString(" waits for its child ")
		} else {
			text.WriteString(" depends on ")
		}
		text.WriteString(g.keys[e.to].Key.String())
	}
	return text.String()
}

// breakCycle picks the same edge from wherever the cycle is entered: the
// dependsOn that points at a waiting parent, else the first one.
func (l *layout) breakCycle(g graph, cycle []edge) []check.Step {
	waitingParents := map[int]bool{}
	for _, e := range cycle {
		waitingParents[e.from] = e.renders
	}
	rank := func(e edge) int {
		switch {
		case e.renders:
			return 2
		case waitingParents[e.to]:
			return 0
		default:
			return 1
		}
	}
	cut := slices.MinFunc(cycle, func(a, b edge) int { return cmp.Or(rank(a)-rank(b), a.from-b.from) })
	from := g.keys[cut.from].Key
	to := g.keys[cut.to].Key
	remove := check.Advice(
		"Remove %s from the dependsOn of %s, in the chart or the PackageSource that writes it if there is one.", to,
		from)
	switch {
	case cut.renders:
		return l.stopWaiting(from)
	case waitingParents[cut.to]:
		return append([]check.Step{remove}, l.stopWaiting(to)...)
	default:
		return []check.Step{remove, showField(from, "{.spec.dependsOn}")}
	}
}
