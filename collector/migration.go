package collector

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cozystack-exporter/internal/kube"
	"cozystack-exporter/migration"
)

func declareMigration(c *catalog) starter {
	const cluster = "release_namespace kubernetes_cluster"
	const pool = cluster + " node_group"
	state := c.gauge("cozystack_nodegroup_state", pool+" state reason", "1 for the current state of the pool's adoption.")
	unadopted := c.gauge("cozystack_nodegroup_unadopted", pool, "0 if the state is adopted, provisioning, absent or deleting, left out if it is unknown, else 1.")
	atRisk := c.gauge("cozystack_nodegroup_at_risk", pool, "1 if Helm could prune the pool's MachineDeployment, and with it the workers.")
	ahead := c.gauge("cozystack_nodegroup_version_ahead", pool, "1 if the pool's Kubernetes minor is ahead of its control plane's.")
	ingress := c.gauge("cozystack_kubernetes_ingress_without_nodegroup", cluster, "1 if the cluster has the ingress addon and workers, but no pool with its role.")
	stamp := c.gauge("cozystack_migration_stamp", "", "The number of the next migration to run.")
	target := c.gauge("cozystack_migration_target", "", "The stamp that the migration hook Job aims for; left out if there is no such Job.")
	stuck := c.gauge("cozystack_migration_stuck", "", "1 if the stamp is short of the target.")
	database := c.gauge("cozystack_seaweedfs_database_at_risk", "release_namespace", "1 if Helm could prune the SeaweedFS filer database.")

	present := func(v *migration.Verdict) *outcome {
		o := &outcome{findings: v.Findings, notes: v.Notes, notJudged: v.NotJudged, tables: v.Tables, summary: summarizeMigration(v)}
		o.metrics = func(s *samples) {
			for _, g := range v.NodeGroups {
				s.add(state, 1, g.Namespace, g.Cluster, g.Name, g.State, g.Reason)
				s.flagIfKnown(unadopted, g.Unadopted(), g.Namespace, g.Cluster, g.Name)
				if g.Unadopted() != nil {
					s.flag(atRisk, g.AtRisk, g.Namespace, g.Cluster, g.Name)
				}
				s.flag(ahead, g.VersionAhead, g.Namespace, g.Cluster, g.Name)
			}
			for _, i := range v.Ingresses {
				s.flag(ingress, i.WithoutNodeGroup, i.Namespace, i.Cluster)
			}
			for _, db := range v.Databases {
				s.flag(database, db.AtRisk, db.Namespace)
			}
			addIfKnown(s, stamp, v.Stamp)
			addIfKnown(s, target, v.Target)
			s.flag(stuck, v.Stuck)
		}
		return o
	}
	return func(_ context.Context, hub *kube.Hub, config Config) schedule {
		return onChange(migration.NewSource(hub, config.NodeGroupsVersion).Read, present)
	}
}

func summarizeMigration(v *migration.Verdict) string {
	summary := "no stamp"
	if v.Stamp != nil {
		summary = fmt.Sprintf("stamp %d", *v.Stamp)
	}
	counts := map[string]int{}
	for _, g := range v.NodeGroups {
		counts[g.State]++
	}
	var states []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		states = append(states, fmt.Sprintf("%d %s", counts[state], state))
	}
	if len(states) == 0 {
		return summary + "; no pools"
	}
	return summary + "; pools: " + strings.Join(states, ", ")
}
