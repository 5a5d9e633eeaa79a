package flux

import (
	"cmp"
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// roots returns the finding of each node whose trouble is its own, and not just a wait.
func (w *waits) roots() map[int]check.Finding {
	roots := map[int]check.Finding{}
	for _, group := range w.cycleGroups() {
		w.eachInGroup(w.graph, group, func(node int, cycle string, remedy []check.Step) {
			if object := w.keys[node]; object.kind == kindRelease {
				roots[node] = aboutRelease(check.HelmReleaseDeadlock, object.Key, nil,
					"is one of a set of releases that wait for each other for ever: "+cycle, remedy...)
			} else {
				roots[node] = w.sourceFinding(object, "dependency_cycle", "is on a cycle of waits: "+cycle)
			}
		})
	}
	for node, object := range w.keys {
		f, isRoot := w.rootAt(node, object)
		_, deadlocked := roots[node]
		if isRoot && (!deadlocked || f.Check == check.HelmReleaseDependencyMissing) {
			roots[node] = f
		}
	}
	w.addUnseenPackage(roots)
	return roots
}

// addUnseenPackage makes one finding if rows of Packages wait, and no other Package is there to explain them.
func (w *waits) addUnseenPackage(roots map[int]check.Finding) {
	var waiting []int
	for node, object := range w.keys {
		if s, _ := w.chartSourceOf(object); s.waitsForUnnamed() {
			waiting = append(waiting, node)
		} else if object.kind == kindPackage {
			return
		}
	}
	if len(waiting) > 0 {
		roots[waiting[0]] = unseenPackage(w.keys[waiting[0]].Name, len(waiting))
	}
}

func (w *waits) rootAt(node int, object ref) (f check.Finding, isRoot bool) {
	switch t := w.progress[object.Key].trouble; {
	case object.kind == kindPackage:
		return w.packageRoot(node, object)
	case object.kind == kindCluster:
		return w.clusterRoot(node)
	case object.kind != kindRelease:
		return w.sourceRoot(node, object)
	case len(w.lacks[object.Key]) > 0:
		return w.missingDependency(object.Key), true
	case t == nil:
		return f, false
	case t.phase == waiting && len(w.edges[node]) == 0 && w.partial && slices.Contains(w.missing[object.Key], t.named):
		return unseenDependency(object.Key, t.named), true
	default:
		cause := w.causeOf(node, t)
		if cause == "" {
			return f, false
		}
		return w.stuckRelease(object.Key, t, cause), true
	}
}

// causeOf is empty for a release that merely waits, or is within its time.
func (w *waits) causeOf(node int, t *trouble) string {
	key := w.keys[node].Key
	isWaiting := len(w.edges[node]) > 0
	isAwaited := len(w.waiters[node]) > 0
	switch t.phase {
	case deleting:
		if t.cause != "" || w.overdue(node, t.since, t.limit) {
			return causeUninstallStuck
		}
	case suspended:
		if isAwaited {
			return causeSuspended
		}
	case failed:
		if !w.onlyTimedOutOnChildren(node, t) {
			return t.cause
		}
	case fetching:
		if !w.waitsOnSource(node) && (w.sourceIsToBlame(t) || w.overdue(node, t.since, t.limit)) {
			return causeSourceNotReady
		}
	case waiting:
		if !isWaiting && w.overdue(node, w.freedAt(key, t), t.limit) {
			return w.causeOfLastingWait(key)
		}
	case running:
		// A table shows a retry just as it shows an upgrade. With others waiting, that is worth naming.
		if t.row && isAwaited && !isWaiting && w.overdue(node, t.since, t.limit) {
			return causeOther
		}
		if !t.row && w.overdue(node, t.since, t.limit) {
			return causeNotReconciled
		}
	case unobserved:
		if w.overdue(node, w.unobservedSince(node, t), t.limit) {
			return causeNotReconciled
		}
	}
	return ""
}

func (w *waits) onlyTimedOutOnChildren(node int, t *trouble) bool {
	ownObject := func(object ref) bool {
		_, isSource := w.chartSources[object.kind]
		return object.kind != kindRelease && !isSource
	}
	return slices.ContainsFunc(w.edges[node], func(e edge) bool { return e.renders }) &&
		!slices.ContainsFunc(t.objects, ownObject)
}

func (w *waits) waitsOnSource(node int) bool {
	return slices.ContainsFunc(w.edges[node], func(e edge) bool { return w.keys[e.to].kind != kindRelease })
}

// sourceIsToBlame is false once the source is there and Ready: the release just has not looked again.
func (w *waits) sourceIsToBlame(t *trouble) bool {
	_, exists := w.chartSourceOf(t.source)
	return t.cause != "" && !exists
}

// freedAt is when the last of a release's dependencies became Ready.
func (w *waits) freedAt(key kube.Key, t *trouble) time.Time {
	freed := t.since
	for _, d := range w.releases[key].dependsOn {
		p, exists := w.progress[d.key]
		if !exists || p.changed <= 0 {
			return time.Time{}
		}
		freed = kube.Later(freed, time.Unix(p.changed, 0))
	}
	return freed
}

func (w *waits) causeOfLastingWait(key kube.Key) string {
	if slices.ContainsFunc(w.releases[key].dependsOn, func(d dependency) bool { return d.custom }) {
		return causeOther
	}
	return causeNotReconciled
}

// unobservedSince falls back, where the object does not say when its spec
// changed, on the first waiter that noticed, and else on the last sign of life around it.
func (w *waits) unobservedSince(node int, t *trouble) time.Time {
	if !t.since.IsZero() {
		return t.since
	}
	since := w.newestAround(w.keys[node].Namespace)
	for _, waiter := range w.waiters[node] {
		if other := w.progress[w.keys[waiter].Key].trouble; other != nil && other.named == w.keys[node].Key &&
			!other.since.IsZero() && other.since.Before(since) {
			since = other.since
		}
	}
	return since
}

func (w *waits) sourceRoot(node int, object ref) (f check.Finding, isRoot bool) {
	s, _ := w.chartSourceOf(object)
	switch {
	case len(w.edges[node]) > 0 || (s.suspended && len(w.waiters[node]) == 0):
		return f, false
	case s.failing:
		return w.sourceFinding(object, "",
				"fails ("+s.why()+
					"), so nothing new reaches the releases that come from it"),
			true
	case !s.pending:
		f = w.sourceFinding(object, "", "says that it is Ready, but its artifact cannot be loaded")
	case w.overdue(node, cmp.Or(s.since, w.newestAround(object.Namespace)), sourceLimit):
		f = w.sourceFinding(object, "",
			"has not become Ready in time ("+cmp.Or(s.reason, "no controller acts on it")+")")
	default:
		return f, false
	}
	f.Needs = helm.SourceControllerDown()
	return f, true
}

// packageCauses are by the reason of the Ready condition.
func packageCauses() map[string][2]string {
	return map[string][2]string{
		"PackageSourceNotFound": {"package_source_missing", "has no PackageSource of its name"},
		"VariantNotFound":       {"variant_missing", "asks for a variant that its PackageSource lacks"},
		"InvalidConfiguration":  {"invalid_configuration", "has a configuration that the operator refuses"},
		"DependsOnFailed":       {"invalid_configuration", "has components whose dependsOn cannot be resolved"},
		"HelmReleaseFailed":     {"release_write_failed", "cannot write its HelmReleases"},
	}
}

func (w *waits) packageRoot(node int, object ref) (f check.Finding, isRoot bool) {
	s, _ := w.chartSourceOf(object)
	missing := w.missingPackages(s)
	known, isKnown := packageCauses()[s.reason]
	unobserved := s.pending || s.reason == reasonDependencies
	switch {
	case (len(missing) > 0 || s.reason == "PackageSourceNotFound") && w.isArriving(node, s):
		return f, false
	case len(missing) > 0:
		return w.packagesMissing(object, missing), true
	case s.retrying && !w.overdue(node, w.lastChangeAround(s), sourceLimit):
		return f, false
	case isKnown:
		return w.sourceFinding(object, known[0], known[1]), true
	case len(w.edges[node]) > 0:
		return f, false
	case !unobserved:
		return w.sourceFinding(object, causeOther, "is not Ready ("+s.why()+")"), true
	case w.overdue(node, w.lastChangeAround(s), sourceLimit):
		f = w.sourceFinding(object, causeNotReconciled, "is not acted on by cozystack-operator")
		f.Needs = helm.ComponentDown("cozystack-operator")
		return f, true
	default:
		return f, false
	}
}

func (w *waits) missingPackages(s chartSource) (missing []string) {
	for _, needed := range s.needs {
		if _, exists := w.chartSourceOf(needed); needed.kind == kindPackage && !exists && w.holds(kindPackage, "") {
			missing = append(missing, needed.Name)
		}
	}
	return missing
}

// isArriving is true while the chart that renders a Package runs: it creates Packages and their sources one by one.
func (w *waits) isArriving(node int, s chartSource) bool {
	parent := w.progress[s.renderedBy].trouble
	return parent != nil && parent.phase == running && !w.overdue(node, parent.since, helm.Slack)
}

// lastChangeAround is when a Package, or one that it waited for, last changed its state.
func (w *waits) lastChangeAround(s chartSource) time.Time {
	latest := s.since
	for _, needed := range s.needs {
		other, _ := w.chartSourceOf(needed)
		latest = kube.Later(latest, other.since)
	}
	for _, name := range s.follows {
		latest = kube.Later(latest, w.chartSources[kindPackage][kube.Key{Name: name}].since)
	}
	return latest
}
