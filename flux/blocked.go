package flux

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

// What each root blocks. Many roots can share their waiters, so nothing here walks all of those for each root.

// releaseList is a number of releases, and the first few of their names.
type releaseList struct {
	count int
	names []string
}

func (c releaseList) String() string {
	if rest := c.count - len(c.names); rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(c.names, ", "), rest)
	}
	return strings.Join(c.names, ", ")
}

// namesShown is how many of a list are named.
const namesShown = 4

func (c *releaseList) add(key kube.Key) {
	c.count++
	if len(c.names) < namesShown {
		c.names = append(c.names, check.Label(key.String()))
	}
}

// walk visits what waits on some nodes, nearest first, and goes on behind those for which visit returns true.
// It passes over what has the mark of this walk already.
func (w *waits) walk(queue []int, visit func(waiter int) (deeper, stop bool)) {
	for ; len(queue) > 0; queue = queue[1:] {
		for _, waiter := range w.waiters[queue[0]] {
			if w.visited[waiter] == w.walks {
				continue
			}
			w.visited[waiter] = w.walks
			deeper, stop := visit(waiter)
			if stop {
				return
			} else if deeper {
				queue = append(queue, waiter)
			}
		}
	}
}

// waitersOf names the releases that wait on a root, directly or through sources, and the first of those behind them.
func (w *waits) waitersOf(root, total int) (direct, behind releaseList) {
	w.walks++
	w.visited[root] = w.walks
	var first []int
	w.walk([]int{root}, func(waiter int) (deeper, stop bool) {
		if w.keys[waiter].kind != kindRelease {
			return true, false
		}
		direct.add(w.keys[waiter].Key)
		first = append(first, waiter)
		return false, false
	})
	w.walk(first, func(waiter int) (deeper, stop bool) {
		if w.keys[waiter].kind == kindRelease {
			behind.add(w.keys[waiter].Key)
		}
		return true, behind.count >= min(namesShown, total-direct.count)
	})
	behind.count = total - direct.count
	return direct, behind
}

// countWaiters gives the number of releases that wait on each root, itself left out. One pass over the graph
// carries 64 roots, each as a bit. Only releases that are not Ready have edges, so all that it reaches count.
func (g graph) countWaiters(roots []int) map[int]int {
	counts := make(map[int]int, len(roots))
	components := g.components()
	for batch := range slices.Chunk(roots, 64) {
		reached := make([]uint64, len(g.keys))
		for bit, root := range batch {
			reached[root] = 1 << bit
		}
		var sums tally
		for _, component := range components {
			g.spread(component, reached, &sums)
		}
		for bit, root := range batch {
			counts[root] = sums.of(bit)
			if g.keys[root].kind == kindRelease {
				counts[root]--
			}
		}
	}
	return counts
}

// spread gives all of a component the roots that any of it is, or waits for.
func (g graph) spread(component []int, reached []uint64, sums *tally) {
	var roots uint64
	for _, node := range component {
		roots |= reached[node]
		for _, e := range g.edges[node] {
			roots |= reached[e.to]
		}
	}
	for _, node := range component {
		reached[node] = roots
		if roots != 0 && g.keys[node].kind == kindRelease {
			sums.add(roots)
		}
	}
}

// tally is 64 counters side by side: word i has the i-th binary digit of each.
type tally [32]uint64

func (t *tally) add(counters uint64) {
	for digit, carry := 0, counters; carry != 0; digit++ {
		t[digit], carry = t[digit]^carry, t[digit]&carry
	}
}

func (t *tally) of(counter int) (sum int) {
	for digit, word := range t {
		sum |= int(word>>counter&1) << digit
	}
	return sum
}

// holdings tells whose releases wait on each node. It works that out for all nodes at once, when a tenant is asked
// about.
type holdings struct {
	graph
	mu          sync.Mutex
	tenant      string
	own, others []bool
}

func (h *holdings) of(node int) func(tenant string) (own, others bool) {
	return func(tenant string) (own, others bool) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.own == nil || h.tenant != tenant {
			h.tenant = tenant
			h.own = h.awaitedBy(func(waiter ref) bool { return tenancy.Within(waiter.Namespace, tenant) })
			h.others = h.awaitedBy(func(waiter ref) bool { return !tenancy.Within(waiter.Namespace, tenant) })
		}
		return h.own[node], h.others[node]
	}
}

// awaitedBy marks all that some nodes wait for, directly or not.
func (g graph) awaitedBy(chosen func(ref) bool) []bool {
	awaited := make([]bool, len(g.keys))
	var queue []int
	for node, object := range g.keys {
		if chosen(object) {
			queue = append(queue, node)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, e := range g.edges[queue[0]] {
			if !awaited[e.to] {
				awaited[e.to] = true
				queue = append(queue, e.to)
			}
		}
	}
	return awaited
}

func chainOf(direct, behind releaseList) (lines []string) {
	if direct.count > 0 {
		lines = append(lines, fmt.Sprintf("It blocks %s. Waiting on it directly: %s.",
			check.Count(direct.count+behind.count, "release"), direct))
	}
	if behind.count > 0 {
		lines = append(lines, fmt.Sprintf("Waiting behind those: %s.", behind))
	}
	return lines
}
