# docs/alerts.md explains the shape that these expressions share.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-migration
spec:
  groups:
    - name: cozystack-exporter.migration
      rules:
        - alert: NodeGroupAtRisk
          expr: |
            max without (instance, pod, node, pod_template_hash) (
              cozystack_nodegroup_at_risk
              or (last_over_time(cozystack_nodegroup_at_risk[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="migration"} == 1)
            ) == 1
          for: 1m
          labels:
            severity: critical
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }}/{{ $labels.node_group }}"
          annotations:
            summary: Worker VMs are one upgrade away from being deleted.
            description: "Helm may prune the MachineDeployment of the pool {{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }}/{{ $labels.node_group }}. Mark it keep now."
            runbook_url: RUNBOOK_BASE_URL/NodeGroupAtRisk.md

        - alert: SeaweedFSDatabaseAtRisk
          expr: |
            max without (instance, pod, node, pod_template_hash) (
              cozystack_seaweedfs_database_at_risk
              or (last_over_time(cozystack_seaweedfs_database_at_risk[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="migration"} == 1)
            ) == 1
          for: 1m
          labels:
            severity: critical
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}"
          annotations:
            summary: A SeaweedFS database is one upgrade away from being deleted.
            description: "Helm may prune {{ $labels.release_namespace }}/seaweedfs-db, the index of every stored object. Mark it keep now."
            runbook_url: RUNBOOK_BASE_URL/SeaweedFSDatabaseAtRisk.md

        - alert: MigrationStuck
          expr: |
            max without (instance, pod, node, pod_template_hash) (
              cozystack_migration_stuck
              or (last_over_time(cozystack_migration_stuck[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="migration"} == 1)
            ) == 1
          for: 30m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "cozy-system/cozystack-migration-hook"
          annotations:
            summary: A platform migration does not finish.
            description: "The stamp in cozy-system/cozystack-version is short of the target of the Job cozystack-migration-hook, so the upgrade cannot go on."
            runbook_url: RUNBOOK_BASE_URL/MigrationStuck.md

        - alert: NodeGroupUnadopted
          expr: |
            max without (instance, pod, node, pod_template_hash) (
              cozystack_nodegroup_state{state=~"name_collision|at_risk|partial|orphaned|skipped"}
              or (last_over_time(cozystack_nodegroup_state{state=~"name_collision|at_risk|partial|orphaned|skipped"}[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="migration"} == 1)
            ) == 1
            # NodeGroupAtRisk has those whose workers are at stake.
            unless ignoring (state, reason)
            max without (instance, pod, node, pod_template_hash) (cozystack_nodegroup_at_risk) == 1
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }}/{{ $labels.node_group }}"
          annotations:
            summary: A worker pool has no release that manages it.
            description: "The pool {{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }}/{{ $labels.node_group }} is in the state {{ $labels.state }}{{ with $labels.reason }} ({{ . }}){{ end }}."
            runbook_url: RUNBOOK_BASE_URL/NodeGroupUnadopted.md

        - alert: NodeGroupWillBeSkipped
          expr: |
            max without (instance, pod, node, pod_template_hash) (
              cozystack_nodegroup_state{state="will_skip"}
              or (last_over_time(cozystack_nodegroup_state{state="will_skip"}[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="migration"} == 1)
            ) == 1
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }}/{{ $labels.node_group }}"
          annotations:
            summary: The coming migration will skip a worker pool.
            description: "The pool {{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }}/{{ $labels.node_group }} will not be adopted: {{ $labels.reason }}."
            runbook_url: RUNBOOK_BASE_URL/NodeGroupWillBeSkipped.md

        - alert: NodeGroupVersionAhead
          expr: |
            max without (instance, pod, node, pod_template_hash) (
              cozystack_nodegroup_version_ahead
              or (last_over_time(cozystack_nodegroup_version_ahead[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="migration"} == 1)
            ) == 1
          for: 30m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }}/{{ $labels.node_group }}"
          annotations:
            summary: A worker pool is ahead of its control plane.
            description: "The pool {{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }}/{{ $labels.node_group }} asks for a newer Kubernetes than its control plane runs."
            runbook_url: RUNBOOK_BASE_URL/NodeGroupVersionAhead.md

        - alert: IngressWithoutNodeGroup
          expr: |
            max without (instance, pod, node, pod_template_hash) (
              cozystack_kubernetes_ingress_without_nodegroup
              or (last_over_time(cozystack_kubernetes_ingress_without_nodegroup[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="migration"} == 1)
            ) == 1
          for: 30m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }}"
          annotations:
            summary: An ingress addon has no pool to run on.
            description: "No pool of the cluster {{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }} has the role ingress-nginx."
            runbook_url: RUNBOOK_BASE_URL/IngressWithoutNodeGroup.md
