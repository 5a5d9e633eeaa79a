package flux

import (
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

// layout is what follows from the specs alone. It costs a walk over all
// releases, so it is kept while releases merely go through their states.
type layout struct {
	releases map[kube.Key]helmRelease
	// parentsWait is false under helm-controller 1.4, which does not wait for custom resources.
	parentsWait bool
	// missing lists, for a release, the dependencies that are not to be seen.
	missing     map[kube.Key][]kube.Key
	inNamespace map[string]int
	// providers are the releases that have CRDs or webhooks.
	providers []kube.Key
	hazards   []check.Finding
}

func layOut(releases map[kube.Key]helmRelease, foundationDBs map[kube.Key]foundationDB) layout {
	l := layout{releases: releases, missing: map[kube.Key][]kube.Key{}, inNamespace: map[string]int{}}
	splitImage := map[kube.Key]bool{}
	for _, db := range foundationDBs {
		splitImage[db.release] = splitImage[db.release] || !db.unified
	}
	anyHistory, anyInventory := false, false
	for key, r := range releases {
		anyHistory = anyHistory || r.hasHistory
		anyInventory = anyInventory || r.hasInventory
		if r.provides != nil {
			l.providers = append(l.providers, key)
		}
		l.inNamespace[key.Namespace]++
		if !r.deleting {
			l.noteMissing(key, r)
			l.judgeHazards(key, r, splitImage[key])
		}
	}
	// Only 1.5 and later write an inventory, but not before an attempt has ended.
	l.parentsWait = anyInventory || !anyHistory
	l.judgeCycles()
	return l
}

// noteMissing goes by the objects: Flux names only the first failing
// dependency, and stays Ready for a while after one is deleted.
func (l *layout) noteMissing(key kube.Key, r helmRelease) {
	for _, d := range r.dependsOn {
		if _, exists := l.releases[d.key]; !exists {
			l.missing[key] = append(l.missing[key], d.key)
		}
	}
}

func (l *layout) waitsForChildren(parent kube.Key) bool {
	return l.parentsWait && l.releases[parent].waits
}

// renders checks a child's own word for its parent. A tenant can set that label, so it
// is believed only inside the tenant, of the tenant's own release, or if the parent's inventory agrees.
func (l *layout) renders(parent kube.Key, child ref) bool {
	namespace := child.Namespace
	ownRelease := kube.Key{Namespace: tenancy.Parent(namespace), Name: tenancy.ReleaseName(namespace)}
	return !tenancy.IsTenant(namespace) || parent.Namespace == namespace || parent == ownRelease ||
		slices.Contains(l.releases[parent].childrenElsewhere, child)
}

// judgeCycles finds the cycles that an upgrade could close. Only a release that
// something waits for can be on one, which spares the graph most of them.
func (l *layout) judgeCycles() {
	var awaited []ref
	for key, r := range l.releases {
		for _, d := range r.dependsOn {
			awaited = append(awaited, releaseRef(d.key))
		}
		if l.waitsForChildren(r.renderedBy) {
			awaited = append(awaited, releaseRef(key))
		}
	}
	g := newGraph(slices.DeleteFunc(awaited, func(node ref) bool { return l.releases[node.Key].deleting }))
	for _, node := range g.keys {
		r := l.releases[node.Key]
		for _, d := range r.dependsOn {
			if !d.custom {
				g.link(node, releaseRef(d.key), false)
			}
		}
		if l.waitsForChildren(r.renderedBy) && l.renders(r.renderedBy, node) {
			g.link(releaseRef(r.renderedBy), node, true)
		}
	}
	for _, group := range g.cycleGroups() {
		l.eachInGroup(g, group, func(node int, cycle string, remedy []check.Step) {
			l.addHazard(hazardLatentDeadlock, g.keys[node].Key, "can hang in its next upgrade, on a cycle: "+cycle,
				remedy...)
		})
	}
}
