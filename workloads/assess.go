package workloads

import (
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

// The kinds of work in progress.
const (
	workNode        = "node"
	workWorkload    = "workload"
	workApplication = "application"
	workNamespace   = "namespace deletion"
)

// world is what the judgement of a namespace needs from outside it.
type world struct {
	*roles
	now time.Time
	// partial is true for files. holdsPods reports whether a pod that is not seen in a namespace does not exist.
	partial   bool
	holdsPods func(namespace string) bool
	// holdsMonitors and knowsKubeVirt say whether files have those kinds.
	holdsMonitors, knowsKubeVirt bool
	// defaultEviction is the strategy of VMs that name none.
	defaultEviction string
}

// assessment is the judgement of one namespace. It never changes, so verdicts can share it.
type assessment struct {
	domain.Verdict
	namespace    string
	applications []assessedApplication
	hits         []nodeHit
	// etcdLost is true if the tenant's etcd has no majority.
	etcdLost bool
	// wantsEvents is true if they would tell why something is stuck.
	wantsEvents bool
	pods        int
	// alone is what its stakes have against each node by itself.
	stakes *stakes
	alone  []check.Finding
	// exists is false if only objects that outlast a namespace speak of it.
	exists bool
}

type assessedApplication struct {
	domain.Application
	datastore string
}

type nodeHit struct {
	node string
	check.Hit
}

// assessor is an assessment in the making.
type assessor struct {
	domain.Verdict
	*namespace
	world
	// podsKnown is true if all pods are seen, and podsWhole if none of them is only the row of a table.
	podsKnown, podsWhole bool
	// leftOut are the pods that fail, but of which the files say too little.
	leftOut  map[*pod]bool
	services *selecting[*service]
	// monitored are the groups that have a monitor, and instancesOf the pods of each database.
	monitored   []*group
	instancesOf map[string][]*pod

	applications          []assessedApplication
	hits                  []nodeHit
	etcdLost, wantsEvents bool
}

// assess is a pure function of the namespace and the world.
func assess(n *namespace, w world) *assessment {
	a := &assessor{namespace: n, world: w, podsKnown: w.holdsPods(n.name), leftOut: map[*pod]bool{}}
	a.podsWhole = a.podsKnown
	switch {
	case n.terminating():
		a.judgeTermination()
	case isSystem(n.name):
		a.checkPods()
		a.judgeSystem()
	case tenancy.IsTenant(n.name):
		a.checkPods()
		a.judgeApplications()
	}
	if len(a.leftOut) > 0 {
		a.Gaps = append(a.Gaps, domain.Gap{Objects: len(a.leftOut), Namespace: n.name})
	}
	stakes := a.findStakes()
	return &assessment{
		stakes:       stakes,
		alone:        stakes.alone(w),
		Verdict:      a.Verdict,
		namespace:    n.name,
		applications: a.applications,
		hits:         a.hits,
		etcdLost:     a.etcdLost,
		wantsEvents:  a.wantsEvents,
		pods:         len(n.pods),
		exists:       n.object != nil || len(n.pods)+len(n.releases) > 0,
	}
}

func (a *assessor) checkPods() {
	for _, p := range a.pods {
		a.podsWhole = a.podsWhole && !p.row
		if p.damaged {
			a.Add(check.NotJudged("workloads", a.name+"/"+p.name, "parse_error",
				"Pod "+a.name+"/"+p.name+" has a field of the wrong type, so its failure would go unseen.",
				check.Kubectl(a.name, "describe pod %s", p.name)))
		}
	}
}

// leaveOutFailing notes the members that fail, since the files say too little to judge them.
func (a *assessor) leaveOutFailing(members ...member) {
	for _, m := range members {
		if m.fault != nil {
			a.leftOut[m.pod] = true
		}
	}
}

// note records what is on its way, and reports whether anything is a finding already.
func (a *assessor) note(kind, name string, t triage) (isFinding bool) {
	switch {
	case t.next.IsZero():
	case t.lead == nil:
		a.Await(kind, kube.Key{Namespace: a.name, Name: name}, t.next)
	default:
		a.ExpireBy(t.next)
	}
	return t.lead != nil
}

func (a *assessor) servicesSelecting() *selecting[*service] {
	if a.services == nil {
		a.services = new(indexSelectors(a.namespace.services.sorted(), func(s *service) selector { return s.selector }))
	}
	return a.services
}
