// Package migration follows Cozystack's migrations: the adoption of nodeGroups
// by releases of their own, the stamp, and the handover of SeaweedFS databases.
package migration

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/table"
)

// Domain declares the collector.
func Domain() domain.Domain {
	return domain.Domain{Name: "migration", Metrics: metrics, Open: open}
}

func open(_ context.Context, env domain.Env) domain.Source {
	return domain.Source{Read: newSource(env.Hub, env.NodeGroupsVersion).read}
}

const (
	clusterLabels = "release_namespace kubernetes_cluster"
	poolLabels    = clusterLabels + " node_group"
)

var metrics metric.Set

var (
	stateMetric = metrics.Gauge("cozystack_nodegroup_state", poolLabels+" state reason",
		"1 for the current state of the pool's adoption.")
	unadoptedMetric = metrics.Gauge("cozystack_nodegroup_unadopted", poolLabels,
		"0 if the state is adopted, provisioning, absent or deleting, left out if it is unknown, else 1.")
	atRiskMetric = metrics.Gauge("cozystack_nodegroup_at_risk", poolLabels,
		"1 if Helm could prune the pool's MachineDeployment, and with it the workers.")
	aheadMetric = metrics.Gauge("cozystack_nodegroup_version_ahead", poolLabels,
		"1 if the pool's Kubernetes minor is ahead of its control plane's.")
	ingressMetric = metrics.Gauge("cozystack_kubernetes_ingress_without_nodegroup", clusterLabels,
		"1 if the cluster has the ingress addon and workers, but no pool with its role.")
	stampMetric = metrics.Gauge("cozystack_migration_stamp", "",
		"The number of the next migration to run.")
	targetMetric = metrics.Gauge("cozystack_migration_target", "",
		"The stamp that the migration hook Job aims for; left out if there is no such Job.")
	stuckMetric = metrics.Gauge("cozystack_migration_stuck", "",
		"1 if the stamp is short of the target.")
	databaseMetric = metrics.Gauge("cozystack_seaweedfs_database_at_risk", "release_namespace",
		"1 if Helm could prune the SeaweedFS filer database.")
)

func (j *judgement) verdict() *domain.Verdict {
	v := j.Verdict
	v.Summary = j.summary()
	v.Metrics = j.sample
	v.Tables = j.tables
	return &v
}

func (j *judgement) summary() string {
	summary := "no stamp"
	if j.stamp != nil {
		summary = fmt.Sprintf("stamp %d", *j.stamp)
	}
	counts := map[string]int{}
	for _, g := range j.nodeGroups {
		counts[g.State]++
	}
	var states []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		states = append(states, fmt.Sprintf("%d %s", counts[state], state))
	}
	switch {
	case len(states) > 0:
		return summary + "; pools: " + strings.Join(states, ", ")
	case j.poolsUnseen:
		return summary
	default:
		return summary + "; no pools"
	}
}

func (j *judgement) sample(s metric.Samples) {
	for _, g := range j.nodeGroups {
		s.Add(stateMetric, 1, g.Namespace, g.Cluster, g.Name, g.State, g.Reason)
		s.FlagIfKnown(unadoptedMetric, g.unadopted(), g.Namespace, g.Cluster, g.Name)
		if g.unadopted() != nil {
			s.Flag(atRiskMetric, g.AtRisk, g.Namespace, g.Cluster, g.Name)
		}
		s.Flag(aheadMetric, g.VersionAhead, g.Namespace, g.Cluster, g.Name)
	}
	for _, i := range j.ingresses {
		s.Flag(ingressMetric, i.WithoutNodeGroup, i.Namespace, i.Cluster)
	}
	for _, db := range j.databases {
		s.Flag(databaseMetric, db.AtRisk, db.Namespace)
	}
	metric.AddIfKnown(s, stampMetric, j.stamp)
	metric.AddIfKnown(s, targetMetric, j.target)
	s.Flag(stuckMetric, j.stuck)
}

// tables lists every pool.
func (j *judgement) tables() []*table.Table {
	t := table.New("pools", "Worker pools", "NAMESPACE", "CLUSTER", "POOL", "STATE")
	for _, g := range j.nodeGroups {
		state := g.State
		if g.Reason != "" {
			state += ": " + g.Reason
		}
		if g.VersionAhead {
			state += ", version ahead"
		}
		unadopted := g.unadopted()
		trouble := unadopted == nil || (*unadopted && g.State != statePending) || g.VersionAhead
		row := t.Add(trouble, g.Namespace, g.Cluster, g.Name, state)
		row.Grave = g.AtRisk
		row.Aliases = []string{parentPrefix + g.Cluster + "-" + g.Name, childPrefix + g.Cluster + "-" + g.Name}
	}
	return []*table.Table{t.TroubleFirst()}
}
