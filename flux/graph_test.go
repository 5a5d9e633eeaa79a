package flux

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
)

func keyOf(i int) kube.Key { return kube.Key{Name: strconv.Itoa(i)} }

// graphOf gives each release its dependencies and its trouble, of which nil is none.
func graphOf(dependsOn [][]int, troubleAt func(int) *trouble) snapshot {
	releases := map[kube.Key]helmRelease{}
	all := map[kube.Key]progress{}
	for i, targets := range dependsOn {
		var r helmRelease
		for _, target := range targets {
			r.dependsOn = append(r.dependsOn, dependency{key: keyOf(target)})
		}
		releases[keyOf(i)] = r
		all[keyOf(i)] = progress{trouble: troubleAt(i)}
	}
	return snapshot{layout: new(layOut(releases, nil)), progress: all}
}

func allWait(int) *trouble { return &trouble{phase: waiting} }

func randomEdges(random *rand.Rand) [][]int {
	edges := make([][]int, 1+random.IntN(25))
	for range random.IntN(2 * len(edges)) {
		from := random.IntN(len(edges))
		edges[from] = append(edges[from], random.IntN(len(edges)))
	}
	return edges
}

// reach is the plain search that the judge is compared with. It passes only releases that are not Ready.
func reach(s snapshot, edges [][]int, start int) map[int]bool {
	reached := map[int]bool{}
	for queue := slices.Clone(edges[start]); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !reached[next] && s.progress[keyOf(next)].trouble != nil {
			reached[next] = true
			queue = append(queue, edges[next]...)
		}
	}
	return reached
}

func TestEachReleaseIsARootIsCountedUnderOneOrIsInProgress(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		edges := randomEdges(random)
		s := graphOf(edges, func(int) *trouble {
			fails := &trouble{phase: failed, details: &details{failure: failure{cause: causeRenderError}}}
			return []*trouble{nil, nil, fails, {phase: running}, {phase: waiting}, {phase: waiting},
				{phase: waiting}}[random.IntN(7)]
		})
		v := judge(s)
		got := map[int]int{}
		for _, f := range v.Findings {
			if node, _ := strconv.Atoi(f.Labels["release"]); f.Check != check.UpgradeHazard {
				got[node] = *f.Blocked
			}
		}
		want, inProgress := plainRoots(s, edges)
		if !maps.Equal(got, want) || domain.Count(v.Pending)["release"] != inProgress ||
			len(v.chains)+inProgress != v.releases.Total-v.releases.Ready {
			t.Fatalf("seed %d: roots %v, want %v; in progress %v, want %d; edges %v", seed, got, want,
				domain.Count(v.Pending), inProgress, edges)
		}
	}
}

// plainRoots gives each root with the number that it blocks, and the number of releases that no root holds up.
func plainRoots(s snapshot, edges [][]int) (roots map[int]int, inProgress int) {
	roots = map[int]int{}
	reached := map[int]map[int]bool{}
	for node := range edges {
		if t := s.progress[keyOf(node)].trouble; t != nil {
			reached[node] = reach(s, edges, node)
			if t.phase == failed || reached[node][node] {
				roots[node] = 0
			}
		}
	}
	for node, targets := range reached {
		_, explained := roots[node]
		for root := range roots {
			if root != node && targets[root] {
				roots[root]++
				explained = true
			}
		}
		if !explained {
			inProgress++
		}
	}
	return roots, inProgress
}

func BenchmarkOneLongChain(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		edges := make([][]int, size)
		for i := range edges {
			edges[i] = []int{max(i-1, 0)}
		}
		s := graphOf(edges, allWait)
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			for b.Loop() {
				judge(s)
			}
		})
	}
}

func TestWaitersAreCountedForMoreRootsThanOnePassCarries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	edges := make([][]int, 300)
	for range 400 {
		from := random.IntN(len(edges))
		edges[from] = append(edges[from], random.IntN(len(edges)))
	}
	s := graphOf(edges, allWait)
	w := newWaits(s)
	want := map[int]int{}
	for waiter := range edges {
		for awaited := range reach(s, edges, waiter) {
			if awaited != waiter {
				want[w.number[releaseRef(keyOf(awaited))]]++
			}
		}
	}
	if got := w.countWaiters(slices.Sorted(maps.Keys(want))); len(want) < 3*64 || !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
