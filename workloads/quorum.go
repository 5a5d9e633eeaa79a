package workloads

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

const databaseLabel = "cnpg.io/cluster"

// quorum is a group of replicas of which some must stay. An evicted
// one is not counted on to come back elsewhere: a local volume pins it.
type quorum struct {
	// subject is the application's release, and name that of the group in it.
	subject kube.Key
	name    string
	// size is from the spec, as a member without a pod still counts against the majority.
	size, need int
	// healthy has the node of each member that is.
	healthy []string
}

// needOf is 0 for pods that only serve, which are judged by their budgets alone.
// A monitor's minReplicas is no guide: it is 1 for most that need a majority.
func needOf(g *group, size int) int {
	majority := size/2 + 1
	switch m := g.monitor; m.role {
	case "etcd", "sentinel", "zookeeper", "rabbitmq", "nats", "openbao", "master":
		return majority
	case "mongodb":
		if g.anyIs("app.kubernetes.io/component", "mongos") {
			return 0
		}
		return majority
	case "kafka":
		return min(2, size)
	case "clickhouse":
		if strings.HasSuffix(m.name, "-keeper") {
			return majority
		}
		return 1
	case "postgres", "mariadb", "mysql", "redis":
		return 1
	default:
		return 0
	}
}

func (g *group) anyIs(label, value string) bool {
	return slices.ContainsFunc(g.members, func(m member) bool { return m.labels.Get(label) == value })
}

// isLearner is true of an etcd member that does not vote yet.
func isLearner(m member) bool {
	const operator = "etcd-operator.cozystack.io/"
	return m.labels.Has(operator+"cluster") && m.labels.Get(operator+"role") != "voter"
}

func (a *assessor) quorums() (quorums []quorum) {
	monitored := map[*pod]bool{}
	for _, g := range a.monitored {
		size := g.size()
		if g.monitor.replicas != nil {
			size = *g.monitor.replicas
		}
		q := quorum{subject: a.subjectOf(g), name: g.monitor.name, size: size, need: needOf(g, size)}
		for _, m := range g.members {
			monitored[m.pod] = monitored[m.pod] || q.need > 0
			if m.healthy && m.pod != nil && !isLearner(m) {
				q.healthy = append(q.healthy, m.pod.node)
			}
		}
		if size == 1 && len(g.members) == 1 && !g.isOfVMs() && a.isPinned(g.members[0].pod) {
			q.need = 1
		}
		if q.need > 0 && size > 0 {
			quorums = append(quorums, q)
		}
	}
	return append(quorums, a.otherDatabases(monitored)...)
}

func (a *assessor) subjectOf(g *group) kube.Key {
	name := cmp.Or(g.monitor.release, g.app.name, g.monitor.name)
	for range maxNesting {
		if r := a.releases[name]; r != nil && r.app == (app{}) && r.parent != "" {
			name = r.parent
		}
	}
	return kube.Key{Namespace: a.name, Name: name}
}

// isPinned reports whether a pod has a volume that only its own node can use.
func (a *assessor) isPinned(p *pod) bool {
	return slices.ContainsFunc(p.claims, func(claim string) bool {
		nodes := a.nodesOfClaim(claim)
		return len(nodes) == 1 && nodes[0] == p.node
	})
}

// database is a Cluster of CloudNativePG.
type database struct {
	instances int
	switching bool
}

func trimDatabase(o *kube.Object) (*database, bool) {
	spec, _ := kube.Decode[struct {
		Instances int `json:"instances"`
	}](o.Spec)
	status, _ := kube.Decode[struct {
		Current string `json:"currentPrimary"`
		Target  string `json:"targetPrimary"`
	}](o.Status)
	return &database{spec.Instances, status.Current != "" && status.Target != "" && status.Current != status.Target},
		true
}

// databasePods lists the instances of each database, by its name.
func (a *assessor) databasePods() map[string][]*pod {
	if a.instancesOf == nil {
		a.instancesOf = map[string][]*pod{}
		for _, p := range a.pods {
			if p.owner.kind == "Cluster" && p.labels.Has(databaseLabel) {
				a.instancesOf[p.owner.name] = append(a.instancesOf[p.owner.name], p)
			}
		}
	}
	return a.instancesOf
}

func (a *assessor) isHealthy(p *pod) bool { return p.Ready && !p.deleting() && !a.nodes[p.node].lost() }

// otherDatabases are those without a monitor, such as Keycloak's.
func (a *assessor) otherDatabases(monitored map[*pod]bool) (quorums []quorum) {
	for _, name := range slices.Sorted(maps.Keys(a.databasePods())) {
		pods := a.databasePods()[name]
		if slices.ContainsFunc(pods, func(p *pod) bool { return monitored[p] }) {
			continue
		}
		q := quorum{subject: kube.Key{Namespace: a.name, Name: name}, name: name, size: len(pods), need: 1}
		if d := a.databases[name]; d != nil {
			q.size = d.instances
		}
		for _, p := range pods {
			if a.isHealthy(p) {
				q.healthy = append(q.healthy, p.node)
			}
		}
		quorums = append(quorums, q)
	}
	return quorums
}

type switchover struct {
	key   kube.Key
	nodes []string
}

func (a *assessor) switchovers() (all []switchover) {
	for name, d := range a.databases {
		if !d.switching {
			continue
		}
		s := switchover{key: kube.Key{Namespace: a.name, Name: name}}
		for _, p := range a.databasePods()[name] {
			s.nodes = append(s.nodes, p.node)
		}
		all = append(all, s)
	}
	return all
}

func (g quorum) objections(q question) (findings []check.Finding) {
	left := 0
	for _, node := range g.healthy {
		if !q.asks(node) {
			left++
		}
	}
	// One that can never spare a member must not hold its nodes for ever.
	byDesign := g.need >= g.size
	if left >= g.need || (byDesign && q.blockingOnly) {
		return nil
	}
	for _, node := range q.among(g.healthy) {
		if byDesign {
			findings = append(findings, g.interruption(node))
		} else {
			findings = append(findings, g.needs(node, left, q))
		}
	}
	return findings
}

func (g quorum) interruption(node string) check.Finding {
	design := "has one member"
	if g.size > 1 {
		design = fmt.Sprintf("needs all its %d members", g.size)
	}
	return check.Interrupts(node, g.subject.String(),
		fmt.Sprintf("%s/%s %s, and would stop while %s is down.", g.subject.Namespace, g.name, design, node))
}

func (g quorum) needs(node string, left int, q question) check.Finding {
	reason := check.ForQuorum
	switch {
	case len(g.healthy) < g.need:
		reason = check.Unavailable
	case g.need == 1:
		reason = check.ForLastCopy
	}
	return check.Needed(node, g.subject.String(), reason,
		fmt.Sprintf("%s/%s needs %d of its %d members. Without %s it would keep %d that are healthy.",
			g.subject.Namespace, g.name, g.need, g.size, check.List(q.nodes), left),
		check.Kubectl(g.subject.Namespace, "get pods -o wide"))
}
