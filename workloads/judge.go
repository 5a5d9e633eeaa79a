package workloads

import (
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

// judgement is a verdict in the making, with what its metrics and tables show.
type judgement struct {
	domain.Verdict
	world
	namespaces []*assessment
	// lostEtcds are the tenants whose etcd has no majority.
	lostEtcds map[string]bool
	etcd      managementEtcd
	// lacks says why files cannot tell whether any node may go down.
	lacks error
	// hits are by the node that is down.
	hits map[string][]check.Hit
}

// judge is a pure function of the nodes and of what was made of each namespace.
func judge(w world, namespaces []*assessment) *judgement {
	j := &judgement{world: w, namespaces: namespaces, lostEtcds: map[string]bool{}, hits: map[string][]check.Hit{}}
	for _, a := range namespaces {
		j.take(a)
	}
	j.AnyCluster = !slices.ContainsFunc(namespaces, func(a *assessment) bool {
		return strings.HasPrefix(a.namespace, "cozy-") || tenancy.IsTenant(a.namespace)
	})
	j.addHitsOfEtcds()
	j.judgeNodes()
	check.Sort(j.Findings)
	return j
}

func (j *judgement) take(a *assessment) {
	j.Findings = append(j.Findings, a.Findings...)
	j.Pending = append(j.Pending, a.Pending...)
	j.Gaps = append(j.Gaps, a.Gaps...)
	j.Excuses = append(j.Excuses, a.Excuses...)
	if !a.Expires.IsZero() {
		j.ExpireBy(a.Expires)
	}
	if a.etcdLost {
		j.lostEtcds[a.namespace] = true
	}
	for _, hit := range a.hits {
		j.hits[hit.node] = append(j.hits[hit.node], hit.Hit)
	}
}

// applications lists them all. A cluster is down without its etcd, whatever its own pods say.
func (j *judgement) applications(visit func(assessedApplication)) {
	for _, a := range j.namespaces {
		for _, app := range a.applications {
			if j.lostEtcds[app.datastore] {
				app.State = check.Down
				app.Reason = "The etcd of " + app.datastore + " has no majority."
			}
			visit(app)
		}
	}
}

func (j *judgement) addHitsOfEtcds() {
	if len(j.lostEtcds) == 0 {
		return
	}
	clusters := map[string][]check.Hit{}
	j.applications(func(app assessedApplication) {
		clusters[app.datastore] = append(clusters[app.datastore], app.Hit)
	})
	for i, f := range j.Findings {
		if tenant := f.Labels["app_namespace"]; slices.Contains(f.About, etcdOf(tenant)) {
			j.Findings[i].Hits = slices.Concat(f.Hits, clusters[tenant])
		}
	}
}

func (j *judgement) judgeNodes() {
	var lost []string
	for name, n := range j.nodes {
		if n.lost() {
			lost = append(lost, name)
		}
	}
	slices.Sort(lost)
	for _, name := range lost {
		if n := j.nodes[name]; n.downAt(j.now) {
			j.Add(n.downFinding(j.hits[name]))
		} else {
			j.Await(workNode, kube.Key{Name: name}, n.deadline())
		}
	}
}
