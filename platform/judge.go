// Package platform checks Cozystack itself: its aggregated API, its workloads and its components.
package platform

import (
	"fmt"
	"maps"
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// maxKinds bounds the series that count applications; Cozystack has about 30 kinds.
const maxKinds = 100

// Verdict is the judgement of the platform.
type Verdict struct {
	// Probes says of each probe of the apps API that could be judged whether it passed.
	Probes map[string]bool
	// Applications counts by kind.
	Applications     map[string]int
	WorkloadMonitors int
	// Skewed says of each core component whether its tag differs from the operator's.
	Skewed   map[string]bool
	Findings []check.Finding
	// Notes name what could not be judged.
	Notes []string
	// NotJudged counts what is left out, although no finding says so.
	NotJudged int
	// Version is the one that the operator, the API and the controller have all rolled out, if any.
	Version string
}

// snapshot is everything the judge knows.
type snapshot struct {
	api                     apiFacts
	applications            map[kube.Key]application
	monitors                map[kube.Key]monitor
	singletons              map[kube.Key]struct{}
	deployments, daemonSets map[kube.Key]components
	// partial is true for files, which need not hold everything.
	partial bool
}

// judge is a pure function of the snapshot.
func judge(s snapshot) Verdict {
	v := Verdict{Probes: map[string]bool{}, Applications: countKinds(s.applications), WorkloadMonitors: len(s.monitors), Skewed: map[string]bool{}}
	v.judgeAPI(s.api)
	v.judgeComponents(s)
	v.judgeWorkloads(s)
	for key := range s.singletons {
		if key != (kube.Key{Namespace: helm.SystemNamespace, Name: "cozystack"}) {
			v.Findings = append(v.Findings, check.New(check.CozystackObjectMisplaced,
				check.Labels{"object_namespace": key.Namespace, "object": key.Name},
				fmt.Sprintf("The Cozystack object %s has no effect: only %s/cozystack counts.", key, helm.SystemNamespace),
				check.Kubectl(key.Namespace, "delete", "cozystacks.cozystack.io", key.Name, "--ignore-not-found")))
		}
	}
	check.Sort(v.Findings)
	return v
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
