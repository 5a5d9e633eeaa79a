package flux

import (
	"slices"
)

// edge says that one object cannot become Ready before another is.
type edge struct {
	from, to int
	// renders is true for a parent waiting for its child, false for dependsOn.
	renders bool
}

// graph numbers its nodes in a fixed order, so that its results do not depend on map order.
type graph struct {
	keys   []ref
	number map[ref]int
	edges  [][]edge
}

func newGraph(nodes []ref) graph {
	slices.SortFunc(nodes, ref.compare)
	g := graph{keys: slices.Compact(nodes), number: make(map[ref]int, len(nodes))}
	g.edges = make([][]edge, len(g.keys))
	for i, node := range g.keys {
		g.number[node] = i
	}
	return g
}

// link adds an edge, if both ends are nodes.
func (g graph) link(from, to ref, renders bool) {
	a, hasFrom := g.number[from]
	b, hasTo := g.number[to]
	if hasFrom && hasTo && (a != b || !renders) {
		g.edges[a] = append(g.edges[a], edge{a, b, renders})
	}
}

// reversed lists, for each node, those that wait for it directly.
func (g graph) reversed() [][]int {
	waiters := make([][]int, len(g.keys))
	for _, edges := range g.edges {
		for _, e := range edges {
			waiters[e.to] = append(waiters[e.to], e.from)
		}
	}
	return waiters
}

// cycleGroups returns the sets of releases that lie on cycles with each other.
func (g graph) cycleGroups() [][]int {
	return slices.DeleteFunc(g.components(), func(component []int) bool {
		node := component[0]
		return len(component) == 1 && !slices.ContainsFunc(g.edges[node], func(e edge) bool { return e.to == node })
	})
}

// components returns those that are strongly connected, each after all that it waits for.
// It is Tarjan's algorithm, and takes linear time.
func (g graph) components() [][]int {
	t := tarjan{
		graph:   g,
		order:   make([]int, len(g.keys)),
		low:     make([]int, len(g.keys)),
		onStack: make([]bool, len(g.keys)),
	}
	for node := range g.keys {
		if t.order[node] == 0 {
			t.visit(node)
		}
	}
	return t.found
}

type tarjan struct {
	graph
	visited    int
	order, low []int
	onStack    []bool
	stack      []int
	found      [][]int
}

func (t *tarjan) visit(node int) {
	t.visited++
	t.order[node] = t.visited
	t.low[node] = t.visited
	t.onStack[node] = true
	start := len(t.stack)
	t.stack = append(t.stack, node)
	for _, e := range t.edges[node] {
		if t.order[e.to] == 0 {
			t.visit(e.to)
			t.low[node] = min(t.low[node], t.low[e.to])
		} else if t.onStack[e.to] {
			t.low[node] = min(t.low[node], t.order[e.to])
		}
	}
	if t.low[node] != t.order[node] {
		return
	}
	component := t.stack[start:]
	t.stack = t.stack[:start]
	for _, member := range component {
		t.onStack[member] = false
	}
	t.found = append(t.found, slices.Sorted(slices.Values(component)))
}

// shortestCycle returns the edges that lead from a member of a cycle group back to it. The group is sorted.
func (g graph) shortestCycle(start int, group []int) []edge {
	reachedBy := map[int]edge{}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, e := range g.edges[queue[0]] {
			_, inGroup := slices.BinarySearch(group, e.to)
			if _, seen := reachedBy[e.to]; inGroup && !seen {
				reachedBy[e.to] = e
				queue = append(queue, e.to)
			}
		}
	}
	cycle := []edge{reachedBy[start]}
	for last := cycle[0]; last.from != start; cycle = append(cycle, last) {
		last = reachedBy[last.from]
	}
	slices.Reverse(cycle)
	return cycle
}
