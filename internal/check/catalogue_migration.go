package check

import "time"

// The checks of the migration collector.
const (
	NodeGroupAtRisk         Name = "NodeGroupAtRisk"
	SeaweedFSDatabaseAtRisk Name = "SeaweedFSDatabaseAtRisk"
	MigrationStuck          Name = "MigrationStuck"
	NodeGroupUnadopted      Name = "NodeGroupUnadopted"
	NodeGroupWillBeSkipped  Name = "NodeGroupWillBeSkipped"
	NodeGroupVersionAhead   Name = "NodeGroupVersionAhead"
	IngressWithoutNodeGroup Name = "IngressWithoutNodeGroup"
)

func migrationChecks() []Definition {
	return []Definition{
		{
			Name:      NodeGroupAtRisk,
			Severity:  Critical,
			Wait:      time.Minute,
			Labels:    "release_namespace kubernetes_cluster node_group",
			Gauge:     "cozystack_nodegroup_at_risk",
			Condition: "== 1",
			Summary:   "Worker VMs are one upgrade away from being deleted.",
			Description: "Helm may prune the MachineDeployment of the pool " +
				"<release_namespace>/<kubernetes_cluster>/<node_group>. Mark it keep now.",
			Subject: "<release_namespace>/<kubernetes_cluster>/<node_group>",
		},
		{
			Name:      SeaweedFSDatabaseAtRisk,
			Severity:  Critical,
			Wait:      time.Minute,
			Labels:    "release_namespace",
			Gauge:     "cozystack_seaweedfs_database_at_risk",
			Condition: "== 1",
			Summary:   "A SeaweedFS database is one upgrade away from being deleted.",
			Description: "Helm may prune <release_namespace>/seaweedfs-db, the index of every stored object. " +
				"Mark it keep now.",
			Subject: "<release_namespace>",
		},
		{
			Name:      MigrationStuck,
			Severity:  Warning,
			Wait:      30 * time.Minute,
			Labels:    "",
			Gauge:     "cozystack_migration_stuck",
			Condition: "== 1",
			Summary:   "A platform migration does not finish.",
			Description: "The stamp in cozy-system/cozystack-version is short of the target of the Job " +
				"cozystack-migration-hook, so the upgrade cannot go on.",
			Subject: "cozy-system/cozystack-migration-hook",
		},
		{
			Name:      NodeGroupUnadopted,
			Severity:  Warning,
			Wait:      15 * time.Minute,
			Labels:    "release_namespace kubernetes_cluster node_group state reason",
			Gauge:     `cozystack_nodegroup_state{state=~"name_collision|at_risk|partial|orphaned|skipped"}`,
			Condition: "== 1",
			// NodeGroupAtRisk has the pools whose workers are at stake.
			Except:  "ignoring (state, reason) max without (REPLICA) (cozystack_nodegroup_at_risk) == 1",
			Summary: "A worker pool has no release that manages it.",
			Description: "The pool <release_namespace>/<kubernetes_cluster>/<node_group> is in the state <state>{{ " +
				"with $labels.reason }} ({{ . }}){{ end }}.",
			Subject: "<release_namespace>/<kubernetes_cluster>/<node_group>",
		},
		{
			Name:      NodeGroupWillBeSkipped,
			Severity:  Warning,
			Wait:      15 * time.Minute,
			Labels:    "release_namespace kubernetes_cluster node_group state reason",
			Gauge:     `cozystack_nodegroup_state{state="will_skip"}`,
			Condition: "== 1",
			Summary:   "The coming migration will skip a worker pool.",
			Description: "The pool <release_namespace>/<kubernetes_cluster>/<node_group> will not be " +
				"adopted: <reason>.",
			Subject: "<release_namespace>/<kubernetes_cluster>/<node_group>",
		},
		{
			Name:      NodeGroupVersionAhead,
			Severity:  Warning,
			Wait:      30 * time.Minute,
			Labels:    "release_namespace kubernetes_cluster node_group",
			Gauge:     "cozystack_nodegroup_version_ahead",
			Condition: "== 1",
			Summary:   "A worker pool is ahead of its control plane.",
			Description: "The pool <release_namespace>/<kubernetes_cluster>/<node_group> asks for a newer " +
				"Kubernetes than its control plane runs.",
			Subject: "<release_namespace>/<kubernetes_cluster>/<node_group>",
		},
		{
			Name:        IngressWithoutNodeGroup,
			Severity:    Warning,
			Wait:        30 * time.Minute,
			Labels:      "release_namespace kubernetes_cluster",
			Gauge:       "cozystack_kubernetes_ingress_without_nodegroup",
			Condition:   "== 1",
			Summary:     "An ingress addon has no pool to run on.",
			Description: "No pool of the cluster <release_namespace>/<kubernetes_cluster> has the role ingress-nginx.",
			Subject:     "<release_namespace>/<kubernetes_cluster>",
		},
	}
}
