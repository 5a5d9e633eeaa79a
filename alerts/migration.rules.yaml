# Generated from internal/check by "make generate". docs/alerts.md explains the expressions.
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
            max without (instance, pod, node, pod_template_hash) (cozystack_nodegroup_at_risk) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_nodegroup_at_risk[3m])) == 1
              unless ignoring (release_namespace, kubernetes_cluster, node_group, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="migration"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="NodeGroupAtRisk", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="NodeGroupAtRisk"} < 60
              )
            )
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
            max without (instance, pod, node, pod_template_hash) (cozystack_seaweedfs_database_at_risk) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_seaweedfs_database_at_risk[3m])) == 1
              unless ignoring (release_namespace, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="migration"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="SeaweedFSDatabaseAtRisk", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="SeaweedFSDatabaseAtRisk"} < 60
              )
            )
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
            max without (instance, pod, node, pod_template_hash) (cozystack_migration_stuck) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_migration_stuck[3m])) == 1
              unless ignoring (collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="migration"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="MigrationStuck", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="MigrationStuck"} < 1800
              )
            )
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
            (max without (instance, pod, node, pod_template_hash) (cozystack_nodegroup_state{state=~"name_collision|at_risk|partial|orphaned|skipped"}) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_nodegroup_state{state=~"name_collision|at_risk|partial|orphaned|skipped"}[3m])) == 1
              unless ignoring (release_namespace, kubernetes_cluster, node_group, state, reason, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="migration"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="NodeGroupUnadopted", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="NodeGroupUnadopted"} < 900
              )
            ))
            unless ignoring (state, reason) max without (instance, pod, node, pod_template_hash) (cozystack_nodegroup_at_risk) == 1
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
            max without (instance, pod, node, pod_template_hash) (cozystack_nodegroup_state{state="will_skip"}) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_nodegroup_state{state="will_skip"}[3m])) == 1
              unless ignoring (release_namespace, kubernetes_cluster, node_group, state, reason, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="migration"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="NodeGroupWillBeSkipped", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="NodeGroupWillBeSkipped"} < 900
              )
            )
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
            max without (instance, pod, node, pod_template_hash) (cozystack_nodegroup_version_ahead) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_nodegroup_version_ahead[3m])) == 1
              unless ignoring (release_namespace, kubernetes_cluster, node_group, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="migration"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="NodeGroupVersionAhead", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="NodeGroupVersionAhead"} < 1800
              )
            )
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
            max without (instance, pod, node, pod_template_hash) (cozystack_kubernetes_ingress_without_nodegroup) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_kubernetes_ingress_without_nodegroup[3m])) == 1
              unless ignoring (release_namespace, kubernetes_cluster, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="migration"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="IngressWithoutNodeGroup", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="IngressWithoutNodeGroup"} < 1800
              )
            )
          for: 30m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }}"
          annotations:
            summary: An ingress addon has no pool to run on.
            description: "No pool of the cluster {{ $labels.release_namespace }}/{{ $labels.kubernetes_cluster }} has the role ingress-nginx."
            runbook_url: RUNBOOK_BASE_URL/IngressWithoutNodeGroup.md
