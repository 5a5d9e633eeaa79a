rule_files: [migration.rules.yaml]
tests:
  - name: NodeGroupAtRisk
    interval: 1m
    input_series:
      - &working
        series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="migration"}'
        values: 1x80
      - series: 'cozystack_nodegroup_at_risk{job="cozystack-exporter", cluster="eu", instance="a", release_namespace="tenant-a", kubernetes_cluster="prod", node_group="web"}'
        values: 0x4 1x2 0
    alert_rule_test:
      - {alertname: NodeGroupAtRisk, eval_time: 5m}
      - alertname: NodeGroupAtRisk
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, service: cozystack-exporter, exported_instance: tenant-a/prod/web, job: cozystack-exporter, cluster: eu, release_namespace: tenant-a, kubernetes_cluster: prod, node_group: web}
            exp_annotations:
              summary: Worker VMs are one upgrade away from being deleted.
              description: "Helm may prune the MachineDeployment of the pool tenant-a/prod/web. Mark it keep now."
              runbook_url: RUNBOOK_BASE_URL/NodeGroupAtRisk.md
      - {alertname: NodeGroupAtRisk, eval_time: 8m}

  - name: SeaweedFSDatabaseAtRisk
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_seaweedfs_database_at_risk{job="cozystack-exporter", cluster="eu", instance="a", release_namespace="tenant-a"}'
        values: 0x4 1x2 0
    alert_rule_test:
      - {alertname: SeaweedFSDatabaseAtRisk, eval_time: 5m}
      - alertname: SeaweedFSDatabaseAtRisk
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, service: cozystack-exporter, exported_instance: tenant-a, job: cozystack-exporter, cluster: eu, release_namespace: tenant-a}
            exp_annotations:
              summary: A SeaweedFS database is one upgrade away from being deleted.
              description: "Helm may prune tenant-a/seaweedfs-db, the index of every stored object. Mark it keep now."
              runbook_url: RUNBOOK_BASE_URL/SeaweedFSDatabaseAtRisk.md
      - {alertname: SeaweedFSDatabaseAtRisk, eval_time: 8m}

  - name: MigrationStuck
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_migration_stuck{job="cozystack-exporter", cluster="eu", instance="a"}'
        values: 0x4 1x31 0
    alert_rule_test:
      - {alertname: MigrationStuck, eval_time: 34m}
      - alertname: MigrationStuck
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: cozy-system/cozystack-migration-hook, job: cozystack-exporter, cluster: eu}
            exp_annotations:
              summary: A platform migration does not finish.
              description: "The stamp in cozy-system/cozystack-version is short of the target of the Job cozystack-migration-hook, so the upgrade cannot go on."
              runbook_url: RUNBOOK_BASE_URL/MigrationStuck.md
      - {alertname: MigrationStuck, eval_time: 37m}

  - name: NodeGroupUnadopted
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_nodegroup_state{job="cozystack-exporter", cluster="eu", instance="a", release_namespace="tenant-a", kubernetes_cluster="prod", node_group="web", state="skipped", reason="name_too_long"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: NodeGroupUnadopted, eval_time: 19m}
      - alertname: NodeGroupUnadopted
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/prod/web, job: cozystack-exporter, cluster: eu, release_namespace: tenant-a, kubernetes_cluster: prod, node_group: web, state: skipped, reason: name_too_long}
            exp_annotations:
              summary: A worker pool has no release that manages it.
              description: "The pool tenant-a/prod/web is in the state skipped (name_too_long)."
              runbook_url: RUNBOOK_BASE_URL/NodeGroupUnadopted.md
      - {alertname: NodeGroupUnadopted, eval_time: 22m}

  - name: NodeGroupWillBeSkipped
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_nodegroup_state{job="cozystack-exporter", cluster="eu", instance="a", release_namespace="tenant-a", kubernetes_cluster="prod", node_group="web", state="will_skip", reason="name_too_long"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: NodeGroupWillBeSkipped, eval_time: 19m}
      - alertname: NodeGroupWillBeSkipped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/prod/web, job: cozystack-exporter, cluster: eu, release_namespace: tenant-a, kubernetes_cluster: prod, node_group: web, state: will_skip, reason: name_too_long}
            exp_annotations:
              summary: The coming migration will skip a worker pool.
              description: "The pool tenant-a/prod/web will not be adopted: name_too_long."
              runbook_url: RUNBOOK_BASE_URL/NodeGroupWillBeSkipped.md
      - {alertname: NodeGroupWillBeSkipped, eval_time: 22m}

  - name: NodeGroupVersionAhead
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_nodegroup_version_ahead{job="cozystack-exporter", cluster="eu", instance="a", release_namespace="tenant-a", kubernetes_cluster="prod", node_group="web"}'
        values: 0x4 1x31 0
    alert_rule_test:
      - {alertname: NodeGroupVersionAhead, eval_time: 34m}
      - alertname: NodeGroupVersionAhead
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/prod/web, job: cozystack-exporter, cluster: eu, release_namespace: tenant-a, kubernetes_cluster: prod, node_group: web}
            exp_annotations:
              summary: A worker pool is ahead of its control plane.
              description: "The pool tenant-a/prod/web asks for a newer Kubernetes than its control plane runs."
              runbook_url: RUNBOOK_BASE_URL/NodeGroupVersionAhead.md
      - {alertname: NodeGroupVersionAhead, eval_time: 37m}

  - name: IngressWithoutNodeGroup
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_kubernetes_ingress_without_nodegroup{job="cozystack-exporter", cluster="eu", instance="a", release_namespace="tenant-a", kubernetes_cluster="prod"}'
        values: 0x4 1x31 0
    alert_rule_test:
      - {alertname: IngressWithoutNodeGroup, eval_time: 34m}
      - alertname: IngressWithoutNodeGroup
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/prod, job: cozystack-exporter, cluster: eu, release_namespace: tenant-a, kubernetes_cluster: prod}
            exp_annotations:
              summary: An ingress addon has no pool to run on.
              description: "No pool of the cluster tenant-a/prod has the role ingress-nginx."
              runbook_url: RUNBOOK_BASE_URL/IngressWithoutNodeGroup.md
      - {alertname: IngressWithoutNodeGroup, eval_time: 37m}

  - name: A pool whose workers are at risk is not also reported as unadopted
    interval: 1m
    input_series:
      - series: 'cozystack_nodegroup_state{job="cozystack-exporter", instance="a", release_namespace="tenant-a", kubernetes_cluster="prod", node_group="web", state="at_risk"}'
        values: 1x30
      - series: 'cozystack_nodegroup_at_risk{job="cozystack-exporter", instance="a", release_namespace="tenant-a", kubernetes_cluster="prod", node_group="web"}'
        values: 1x30
    alert_rule_test:
      - {alertname: NodeGroupUnadopted, eval_time: 30m}
