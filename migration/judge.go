package migration

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// maxAbsentPools bounds, for each namespace, the pools that are only a key in some values.
const maxAbsentPools = 200

// migrationTime is how long the migrations of one upgrade may take.
const migrationTime = 30 * time.Minute

// judgement is a verdict in the making, with what its metrics and tables show.
type judgement struct {
	domain.Verdict
	// poolsUnseen is true of files that cannot show whether there are any.
	poolsUnseen bool
	nodeGroups  []nodeGroup
	// ingresses are the clusters that have the ingress addon.
	ingresses []ingressAddon
	databases []database
	// stamp is the next migration to run, and target where the hook Job wants it. nil is not known.
	stamp, target *int
	stuck         bool
}

// nodeGroup is the state of a pool. Name is empty for a whole cluster that cannot be judged.
type nodeGroup struct {
	Namespace, Cluster, Name string
	State, Reason            string
	// AtRisk is true if the workers themselves could be pruned.
	AtRisk       bool
	VersionAhead bool
}

// ingressAddon says whether a cluster's ingress addon lacks a pool to run on.
type ingressAddon struct {
	Namespace, Cluster string
	WithoutNodeGroup   bool
}

// unadopted is nil if the state is unknown.
func (g nodeGroup) unadopted() *bool {
	if g.State == stateUnknown {
		return nil
	}
	return new(!slices.Contains([]string{stateDeleting, stateProvisioning, stateAbsent, stateAdopted}, g.State))
}

func (g nodeGroup) labels() check.Labels {
	return check.Labels{"release_namespace": g.Namespace, "kubernetes_cluster": g.Cluster, "node_group": g.Name}
}

func (p *pool) result(state, reason string) nodeGroup {
	return nodeGroup{
		Namespace: p.cluster.key.Namespace, Cluster: p.cluster.name(), Name: p.name,
		State: state, Reason: reason, AtRisk: state == stateAtRisk && p.workersAtRisk(),
	}
}

// judge is a pure function of the snapshot. adoptedAt is the stamp from which the adoption has run.
func judge(s *snapshot, adoptedAt int) *judgement {
	j := &judgement{}
	j.judgeProgress(s)
	j.judgeDatabases(s)
	if s.poolsServed {
		j.judgePools(s, j.stamp != nil && *j.stamp >= adoptedAt)
	}
	j.judgeHazards(s)
	j.judgeUnusable(s)
	check.Sort(j.Findings)
	return j
}

func (j *judgement) judgeProgress(s *snapshot) {
	if s.stamp != nil && s.stamp.readable {
		j.stamp = &s.stamp.version
	}
	if s.hook != nil {
		j.target = &s.hook.target
	}
	j.stuck = j.stamp != nil && j.target != nil && *j.stamp < *j.target
	if !j.stuck {
		return
	}
	// Each retry of Flux makes a new Job, so only the release shows that an earlier one has failed.
	failed := s.hook.failed || s.releases[helm.PlatformRelease()].failing
	if deadline := s.hook.created.Add(migrationTime); !failed && s.now.Before(deadline) {
		j.Await("migration", kube.Key{Namespace: helm.SystemNamespace, Name: hookJob}, deadline)
		return
	}
	detail := fmt.Sprintf("The platform is at migration %d, and its upgrade waits for %d.", *j.stamp, *j.target)
	if s.hook.failed {
		detail += fmt.Sprintf(" Migration %d has failed.", *j.stamp)
	}
	j.Add(check.New(check.MigrationStuck, check.Labels{}, detail,
		check.Advice("Read where it stops. Never raise the stamp by hand: that skips the migration for good."),
		check.Kubectl(helm.SystemNamespace, "logs job/%s --tail=50", hookJob)))
}

func (j *judgement) judgePools(s *snapshot, stamped bool) {
	f := s.clusters()
	r := rules{snapshot: s, done: stamped && (s.skipsListed || f.showsAdoption()), claims: f.claims()}
	if stamped && !r.done && len(s.deployments) > 0 {
		j.Note(
			"no pool shows a trace of the adoption, so another migration has taken its stamp, or it is still to come")
	}
	absent := map[string]int{}
	for _, key := range slices.SortedFunc(maps.Keys(f), kube.Key.Compare) {
		j.judgeCluster(r, f[key], absent)
	}
	for key, held := range s.releases {
		if held.child != nil && held.child.problem != "" {
			j.nodeGroups = append(j.nodeGroups,
				nodeGroup{Namespace: key.Namespace, Name: key.Name, State: stateUnknown, Reason: held.child.problem})
		}
	}
	// Releases x and kubernetes-x share their labels; the pool that needs attention stays.
	byName := func(a, b nodeGroup) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Cluster, b.Cluster),
			cmp.Compare(a.Name, b.Name))
	}
	slices.SortStableFunc(j.nodeGroups, func(a, b nodeGroup) int { return cmp.Or(byName(a, b), byUrgency(a, b)) })
	j.nodeGroups = slices.CompactFunc(j.nodeGroups, func(a, b nodeGroup) bool { return byName(a, b) == 0 })
	j.Note(notes(j.nodeGroups)...)
}

func (j *judgement) judgeCluster(r rules, c *cluster, absent map[string]int) {
	results := make([]nodeGroup, 0, len(c.pools))
	for _, p := range c.pools {
		results = append(results, p.result(r.state(p)))
	}
	slices.SortFunc(results, func(a, b nodeGroup) int { return cmp.Or(byUrgency(a, b), cmp.Compare(a.Name, b.Name)) })
	problem := c.values().problem
	if len(results) > maxPools {
		results = results[:maxPools]
		problem = reasonTooManyPools
	}
	for _, result := range results {
		p := c.pools[result.Name]
		if p.deployment == nil && p.child == nil {
			// A new cluster declares nothing, just like an old one with its implicit md0.
			if c.values().implicit && result.State != stateNameCollision {
				continue
			}
			absent[c.key.Namespace]++
			if absent[c.key.Namespace] > maxAbsentPools {
				continue
			}
		}
		j.addPool(r, p, result)
	}
	if problem != "" {
		j.nodeGroups = append(j.nodeGroups,
			nodeGroup{Namespace: c.key.Namespace, Cluster: c.name(), State: stateUnknown, Reason: problem})
	}
	if c.values().ingressAddon && !c.parent.deleting {
		j.judgeIngress(c)
	}
}

func (j *judgement) addPool(r rules, p *pool, result nodeGroup) {
	j.Add(r.explain(p, result)...)
	if release, ahead := r.releaseAhead(p); ahead {
		result.VersionAhead = true
		j.Add(r.versionAhead(p, release))
	}
	j.nodeGroups = append(j.nodeGroups, result)
}

func (j *judgement) judgeIngress(c *cluster) {
	lacking := c.lacksIngressPool()
	j.ingresses = append(j.ingresses,
		ingressAddon{Namespace: c.key.Namespace, Cluster: c.name(), WithoutNodeGroup: lacking})
	if lacking {
		j.Add(c.ingressWithoutPool())
	}
}

func byUrgency(a, b nodeGroup) int {
	rank := func(g nodeGroup) int {
		if g.AtRisk {
			return -1
		}
		return slices.Index([]string{
			stateAtRisk, stateNameCollision, statePartial, stateOrphaned, stateSkipped, stateWillSkip,
			stateUnknown, statePending, stateProvisioning, stateDeleting, stateAdopted, stateAbsent,
		}, g.State)
	}
	return cmp.Compare(rank(a), rank(b))
}

func notes(groups []nodeGroup) []string {
	remarks := check.Remarks{}
	for _, g := range groups {
		name := strings.Join(slices.DeleteFunc([]string{g.Namespace, g.Cluster, g.Name},
			func(part string) bool { return part == "" }), "/")
		switch {
		case g.State == stateUnknown:
			remarks.Add("not judged: "+g.Reason, name)
		case g.State == stateAbsent && g.Reason != "":
			remarks.Add("no workers, and the migration skips it: "+g.Reason, name)
		}
	}
	return remarks.Lines()
}
