package tenants

import (
	"strings"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

// A changed value travels from the platform's release through cozystack-basics, and
// then from each tenant to its children. Meanwhile every tenant below differs, and rightly so.

// queueTime is how long a tenant may wait for its turn while helm-controller upgrades its siblings.
const queueTime = 15 * time.Minute

func trimActivity(o *kube.Object) (helm.Activity, bool) {
	key := o.Key()
	if key != helm.PlatformRelease() && key != basicsRelease() && !strings.HasPrefix(key.Name, "tenant-") {
		return helm.Activity{}, false
	}
	return helm.ActivityOf(o), true
}

// ways knows which releases are at work.
type ways struct {
	activity map[kube.Key]helm.Activity
	now      time.Time
	// busyIn has the namespaces in which some tenant's release is.
	busyIn map[string]bool
}

func (s *snapshot) ways() ways {
	w := ways{activity: s.activity, now: s.now, busyIn: map[string]bool{}}
	for key, a := range s.activity {
		if a.BusyUntil.After(s.now) {
			w.busyIn[key.Namespace] = true
		}
	}
	return w
}

// upstream lists the releases that a value passes before it reaches a namespace, the nearest first.
func upstream(namespace string) (releases []kube.Key) {
	for ; !tenancy.IsPlatform(namespace); namespace = tenancy.Parent(namespace) {
		releases = append(releases,
			kube.Key{Namespace: tenancy.Parent(namespace), Name: tenancy.ReleaseName(namespace)})
	}
	return append(releases, basicsRelease(), helm.PlatformRelease())
}

// arrivesBy is when a change that is on its way to a tenant is overdue. It has passed if none is.
func (w ways) arrivesBy(release kube.Key, r result) (deadline time.Time) {
	own := w.activity[release]
	if own.Failing {
		return time.Time{}
	}
	deadline = own.BusyUntil
	isRoot := r.namespace == rootNamespace
	// What a tenant hands down is its own work, but root's Secret comes from above.
	if r.check == checkOutput && !isRoot {
		return deadline
	}
	way := upstream(release.Namespace)
	for _, key := range way {
		deadline = kube.Later(deadline, w.activity[key].BusyUntil)
	}
	if r.reason == reasonNotAttempted && w.busyIn[release.Namespace] {
		deadline = kube.Later(deadline, w.activity[way[0]].Changed.Add(queueTime))
	}
	return deadline
}

// take adds one tenant's judgement, in which a change on its way is no finding.
func (j *judgement) take(own *judgement, release kube.Key, w ways) {
	excused := map[string]bool{}
	var last time.Time
	for _, r := range own.results {
		if r.state == stateDrifted || r.state == stateSourceMissing {
			if deadline := w.arrivesBy(release, r); deadline.After(w.now) {
				r = result{namespace: r.namespace, check: r.check, state: stateInProgress}
				excused[r.check] = true
				last = deadline
			}
		}
		j.results = append(j.results, r)
	}
	for _, f := range own.Findings {
		if f.Check == check.ObjectNotJudged || !excused[f.Labels["check"]] {
			j.Add(f)
		}
	}
	if len(excused) > 0 {
		j.Await("tenant update", release, last)
	}
}
