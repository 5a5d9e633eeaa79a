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
}

// snapshot is everything the judge knows.
type snapshot struct {
	api                     apiFacts
	applications            map[kube.Key]string
	operational             map[kube.Key]bool
	singletons              map[kube.Key]struct{}
	deployments, daemonSets map[kube.Key]map[string]string
}

// judge is a pure function of the snapshot.
func judge(s snapshot) Verdict {
	v := Verdict{Probes: map[string]bool{}, Applications: countKinds(s.applications), WorkloadMonitors: len(s.operational), Skewed: map[string]bool{}}
	v.judgeAPI(s.api)
	v.judgeComponents(s)
	for key, operational := range s.operational {
		if !operational {
			v.Findings = append(v.Findings, check.New(check.WorkloadNotOperational,
				check.Labels{"workload_namespace": key.Namespace, "workload": key.Name},
				fmt.Sprintf("WorkloadMonitor %s counts fewer available replicas than its minimum.", key),
				check.Advice("Its selector leads to the pods that are not ready:"),
				check.Kubectl(key.Namespace, "describe", "workloadmonitor", key.Name)))
		}
	}
	for key := range s.singletons {
		if key != (kube.Key{Namespace: helm.SystemNamespace, Name: "cozystack"}) {
			v.Findings = append(v.Findings, check.New(check.CozystackObjectMisplaced,
				check.Labels{"object_namespace": key.Namespace, "object": key.Name},
				fmt.Sprintf("The Cozystack object %s has no effect: only %s/cozystack counts.", key, helm.SystemNamespace),
				check.Kubectl(key.Namespace, "delete", "cozystacks.cozystack.io", key.Name)))
		}
	}
	check.Sort(v.Findings)
	return v
}

func countKinds(applications map[kube.Key]string) map[string]int {
	counts := map[string]int{}
	for _, kind := range applications {
		counts[kind]++
	}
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
