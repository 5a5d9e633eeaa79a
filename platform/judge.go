package platform

import (
	"fmt"
	"maps"
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// maxKinds bounds the series that count applications; Cozystack has about 30 kinds.
const maxKinds = 100

// judgement is a verdict in the making, with what its metrics show.
type judgement struct {
	domain.Verdict
	// probes says of each probe of the apps API that could be judged whether it passed.
	probes map[string]bool
	// applications counts by kind.
	applications map[string]int
	monitors     int
	// skewed says of each core component whether its tag differs from the operator's.
	skewed map[string]bool
}

// snapshot is everything the judge knows.
type snapshot struct {
	api          apiFacts
	applications map[kube.Key]application
	monitors     map[kube.Key]monitor
	// vms says of each whether it should run.
	vms                     map[kube.Key]bool
	singletons              map[kube.Key]struct{}
	deployments, daemonSets map[kube.Key]components
	// partial is true for files, which need not hold everything.
	partial          bool
	monitorsUnserved bool
}

// judge is a pure function of the snapshot.
func judge(s snapshot) *judgement {
	j := &judgement{
		probes:       map[string]bool{},
		applications: countKinds(s.applications),
		monitors:     len(s.monitors),
		skewed:       map[string]bool{},
	}
	j.judgeAPI(s.api)
	j.judgeUnserved(s)
	j.judgeComponents(s)
	j.judgeWorkloads(s)
	j.judgeSingletons(s)
	check.Sort(j.Findings)
	return j
}

func (j *judgement) judgeSingletons(s snapshot) {
	for key := range s.singletons {
		if key != (kube.Key{Namespace: helm.SystemNamespace, Name: "cozystack"}) {
			j.Add(check.New(check.CozystackObjectMisplaced,
				check.Labels{"object_namespace": key.Namespace, "object": key.Name},
				fmt.Sprintf("The Cozystack object %s has no effect: only %s/cozystack counts.", key,
					helm.SystemNamespace),
				check.Guarded("Not deleted: it is gone already, or could not be read.",
					check.Kubectl(key.Namespace, "get cozystacks.cozystack.io %s", key.Name),
					check.Kubectl(key.Namespace, "delete cozystacks.cozystack.io %s", key.Name))))
		}
	}
}

func countKinds(applications map[kube.Key]application) map[string]int {
	counts := map[string]int{}
	for _, a := range applications {
		counts[a.kind]++
	}
	delete(counts, "")
	kinds := slices.Sorted(maps.Keys(counts))
	overflow := 0
	for _, kind := range kinds[min(len(kinds), maxKinds):] {
		overflow += counts[kind]
		delete(counts, kind)
	}
	if overflow > 0 {
		counts["other"] += overflow
	}
	return counts
}
