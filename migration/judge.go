// Package migration follows Cozystack's migrations: the adoption of nodeGroups
// by releases of their own, the stamp, and the handover of SeaweedFS databases.
package migration

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/table"
)

// maxAbsentPools bounds, for each namespace, the pools that are only a key in some values.
const maxAbsentPools = 200

// Verdict is the judgement of all migrations. A nil field is not known.
type Verdict struct {
	NodeGroups []NodeGroup
	// Ingresses are the clusters that have the ingress addon.
	Ingresses []Ingress
	Databases []Database
	// Stamp is the next migration to run, Target where the hook Job wants it.
	Stamp, Target *int
	Stuck         bool
	Findings      []check.Finding
	// Notes name what could not be judged.
	Notes []string
	// NotJudged counts the pools that are unknown, although no finding says so.
	NotJudged int
}

// NodeGroup is the state of a pool. Name is empty for a whole cluster that cannot be judged.
type NodeGroup struct {
	Namespace, Cluster, Name string
	State, Reason            string
	// AtRisk is true if the workers themselves could be pruned.
	AtRisk       bool
	VersionAhead bool
}

// Ingress says whether a cluster's ingress addon lacks a pool to run on.
type Ingress struct {
	Namespace, Cluster string
	WithoutNodeGroup   bool
}

// Unadopted is nil if the state is unknown.
func (g NodeGroup) Unadopted() *bool {
	if g.State == stateUnknown {
		return nil
	}
	return new(!slices.Contains([]string{stateDeleting, stateProvisioning, stateAbsent, stateAdopted}, g.State))
}

func (g NodeGroup) labels() check.Labels {
	return check.Labels{"release_namespace": g.Namespace, "kubernetes_cluster": g.Cluster, "node_group": g.Name}
}

func (p *pool) result(state, reason string) NodeGroup {
	return NodeGroup{
		Namespace: p.cluster.key.Namespace, Cluster: p.cluster.name(), Name: p.name,
		State: state, Reason: reason, AtRisk: state == stateAtRisk && p.workersAtRisk(),
	}
}

// judge is a pure function of the snapshot. adoptedAt is the stamp from which the adoption has run.
func judge(s *snapshot, adoptedAt int) Verdict {
	var v Verdict
	v.judgeProgress(s)
	v.judgeDatabases(s)
	if s.poolsServed {
		v.judgePools(s, v.Stamp != nil && *v.Stamp >= adoptedAt)
	}
	v.judgeBlindSpots(s)
	check.Sort(v.Findings)
	return v
}

func (v *Verdict) judgeProgress(s *snapshot) {
	if s.stamp != nil && s.stamp.readable {
		v.Stamp = &s.stamp.version
	}
	if s.hook != nil {
		v.Target = &s.hook.target
	}
	if v.Stuck = v.Stamp != nil && v.Target != nil && *v.Stamp < *v.Target; !v.Stuck {
		return
	}
	detail := fmt.Sprintf("The platform is at migration %d, and its upgrade waits for %d.", *v.Stamp, *v.Target)
	if s.hook.failed {
		detail += fmt.Sprintf(" Migration %d has failed.", *v.Stamp)
	}
	v.Findings = append(v.Findings, check.New(check.MigrationStuck, check.Labels{}, detail,
		check.Advice("Read where it stops. Never raise the stamp by hand: that skips the migration for good."),
		check.Kubectl(helm.SystemNamespace, "logs", "job/"+hookJob, "--tail=50")))
}

func (v *Verdict) judgePools(s *snapshot, stamped bool) {
	f := s.fleet()
	r := rules{snapshot: s, done: stamped && (s.skipsListed || f.showsAdoption()), claims: f.claims()}
	if stamped && !r.done && len(s.deployments) > 0 {
		v.Notes = append(v.Notes, "no pool shows a trace of the adoption, so another migration has taken its stamp, or it is still to come")
	}
	absent := map[string]int{}
	for _, key := range slices.SortedFunc(maps.Keys(f), kube.Key.Compare) {
		v.judgeCluster(r, f[key], absent)
	}
	for key, held := range s.releases {
		if held.child != nil && held.child.problem != "" {
			v.NodeGroups = append(v.NodeGroups, NodeGroup{Namespace: key.Namespace, Name: key.Name, State: stateUnknown, Reason: held.child.problem})
		}
	}
	// Releases x and kubernetes-x share their labels; the pool that needs attention stays.
	byName := func(a, b NodeGroup) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Name, b.Name))
	}
	slices.SortStableFunc(v.NodeGroups, func(a, b NodeGroup) int { return cmp.Or(byName(a, b), byUrgency(a, b)) })
	v.NodeGroups = slices.CompactFunc(v.NodeGroups, func(a, b NodeGroup) bool { return byName(a, b) == 0 })
	v.Notes = append(v.Notes, notes(v.NodeGroups)...)
}

func (v *Verdict) judgeCluster(r rules, c *cluster, absent map[string]int) {
	results := make([]NodeGroup, 0, len(c.pools))
	for _, p := range c.pools {
		results = append(results, p.result(r.state(p)))
	}
	slices.SortFunc(results, func(a, b NodeGroup) int { return cmp.Or(byUrgency(a, b), cmp.Compare(a.Name, b.Name)) })
	problem := c.values().problem
	if len(results) > maxPools {
		results, problem = results[:maxPools], reasonTooManyPools
	}
	for _, result := range results {
		p := c.pools[result.Name]
		if p.deployment == nil && p.child == nil {
			// A new cluster declares nothing, just like an old one with its implicit md0.
			if c.values().implicit && result.State != stateNameCollision {
				continue
			}
			if absent[c.key.Namespace]++; absent[c.key.Namespace] > maxAbsentPools {
				continue
			}
		}
		v.addPool(r, p, result)
	}
	if problem != "" {
		v.NodeGroups = append(v.NodeGroups, NodeGroup{Namespace: c.key.Namespace, Cluster: c.name(), State: stateUnknown, Reason: problem})
	}
	if c.values().ingressAddon && !c.parent.deleting {
		v.Ingresses = append(v.Ingresses, Ingress{Namespace: c.key.Namespace, Cluster: c.name(), WithoutNodeGroup: v.add(c.ingressWithoutPool())})
	}
}

func (v *Verdict) addPool(r rules, p *pool, result NodeGroup) {
	v.add(r.explain(p, result))
	result.VersionAhead = v.add(r.versionAhead(p))
	v.NodeGroups = append(v.NodeGroups, result)
}

func (v *Verdict) add(f check.Finding, holds bool) bool {
	if holds {
		v.Findings = append(v.Findings, f)
	}
	return holds
}

func byUrgency(a, b NodeGroup) int {
	rank := func(g NodeGroup) int {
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

func notes(groups []NodeGroup) []string {
	remarks := check.Remarks{}
	for _, g := range groups {
		name := strings.Join(slices.DeleteFunc([]string{g.Namespace, g.Cluster, g.Name}, func(part string) bool { return part == "" }), "/")
		switch {
		case g.State == stateUnknown:
			remarks.Add("not judged: "+g.Reason, name)
		case g.State == stateAbsent && g.Reason != "":
			remarks.Add("no workers, and the migration skips it: "+g.Reason, name)
		}
	}
	return remarks.Lines()
}

// Tables lists every pool.
func (v *Verdict) Tables() []*table.Table {
	t := table.New("pools", "Worker pools", "NAMESPACE", "CLUSTER", "POOL", "STATE")
	for _, g := range v.NodeGroups {
		state := strings.TrimSuffix(g.State+": "+g.Reason, ": ")
		if g.VersionAhead {
			state += ", version ahead"
		}
		unadopted := g.Unadopted()
		t.Add(unadopted == nil || (*unadopted && g.State != statePending) || g.VersionAhead, g.Namespace, g.Cluster, g.Name, state)
	}
	return []*table.Table{t.TroubleFirst()}
}
