// Package workloads sees what runs: nodes, the system's workloads, and tenants' applications.
package workloads

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/table"
)

// Domain declares the collector.
func Domain() domain.Domain {
	areas := []domain.Area{
		{Title: nodesArea, Place: 2, Checks: []check.Name{check.NodeDown}, Anchor: "list-nodes"},
		domain.ApplicationsArea(),
	}
	return domain.Domain{Name: "workloads", Metrics: metrics, HasSay: true, Areas: areas, Open: open}
}

const nodesArea = "Nodes"

func open(_ context.Context, env domain.Env) domain.Source {
	return domain.Source{Read: newSource(env.Hub).read}
}

var metrics metric.Set

var (
	nodesMetric = metrics.Gauge("cozystack_nodes", "state",
		"Nodes that are ready, in_progress (not Ready, but within their time) or down.")
	applicationsMetric = metrics.Gauge("cozystack_tenant_applications", "tenant_namespace state",
		"A tenant's applications that are ok, degraded or down. One that is stopped on purpose is ok.")
)

// The states of a node.
const (
	nodeReady      = "ready"
	nodeInProgress = "in_progress"
	nodeDown       = "down"
)

func (j *judgement) verdict() *domain.Verdict {
	v := j.Verdict
	v.Summary = j.summary()
	v.Metrics = j.sample
	v.Tables = j.tables
	v.Glance = j.glance
	v.Say = j.say()
	v.Facts.Applications = j.listApplications
	v.Facts.HasNamespace = j.hasNamespace
	return &v
}

func (j *judgement) summary() string {
	pods, applications := 0, 0
	for _, a := range j.namespaces {
		pods += a.pods
		applications += len(a.applications)
	}
	return fmt.Sprintf("nodes: %d; pods: %d; applications: %d", len(j.nodes), pods, applications)
}

func (j *judgement) hasNamespace(name string) bool {
	return slices.ContainsFunc(j.namespaces, func(a *assessment) bool { return a.namespace == name && a.exists })
}

func (j *judgement) listApplications() (all []domain.Application) {
	j.applications(func(app assessedApplication) { all = append(all, app.Application) })
	return all
}

func (j *judgement) stateOf(n *node) string {
	switch {
	case n.ready:
		return nodeReady
	case n.downAt(j.now):
		return nodeDown
	default:
		return nodeInProgress
	}
}

func (j *judgement) countNodes() map[string]int {
	nodes := map[string]int{nodeReady: 0, nodeInProgress: 0, nodeDown: 0}
	for _, n := range j.nodes {
		nodes[j.stateOf(n)]++
	}
	return nodes
}

func (j *judgement) glance() domain.Glance {
	return domain.Glance{
		nodesArea:                       domain.Tally(j.countNodes(), nodeDown, nodeInProgress, nodeReady),
		domain.ApplicationsArea().Title: domain.TallyApplications(j.listApplications()),
	}
}

func (j *judgement) sample(s metric.Samples) {
	for state, count := range j.countNodes() {
		s.Add(nodesMetric, float64(count), state)
	}
	counts := map[string]*[3]int{}
	j.applications(func(app assessedApplication) {
		if counts[app.Namespace] == nil {
			counts[app.Namespace] = &[3]int{}
		}
		counts[app.Namespace][check.Badness(app.State)]++
	})
	for tenant, byBadness := range counts {
		for _, state := range []string{check.Up, check.Degraded, check.Down} {
			s.Add(applicationsMetric, float64(byBadness[check.Badness(state)]), tenant, state)
		}
	}
}

func (j *judgement) tables() []*table.Table {
	nodes := table.New("nodes", "Nodes", "NODE", "STATE")
	for _, n := range j.nodes.sorted() {
		state := strings.ReplaceAll(j.stateOf(n), "_", " ")
		if n.cordoned {
			state += ", cordoned"
		}
		nodes.Add(n.downAt(j.now), n.name, state).Grave = n.downAt(j.now)
	}
	return []*table.Table{nodes.TroubleFirst(), domain.TableOf(j.listApplications())}
}
