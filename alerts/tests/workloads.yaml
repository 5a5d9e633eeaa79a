rule_files: [workloads.rules.yaml]
tests:
  - name: NodeDown
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="workloads"}'
        values: 1x80
      - series: 'cozystack_node_down{job="cozystack-exporter", cluster="eu", instance="a", node="n4"}'
        values: _x5 1x6 stale
      - series: 'cozystack_node_applications_hit{job="cozystack-exporter", cluster="eu", instance="a", down_node="n4", state="down"}'
        values: 7x20
      - series: 'cozystack_node_applications_hit{job="cozystack-exporter", cluster="eu", instance="b", down_node="n4", state="down"}'
        values: 7x20
      - series: 'cozystack_node_applications_hit{job="cozystack-exporter", cluster="eu", instance="a", down_node="n4", state="degraded"}'
        values: 5x20
      - series: 'cozystack_node_applications_hit{job="cozystack-exporter", cluster="eu", instance="b", down_node="n4", state="degraded"}'
        values: 5x20
    alert_rule_test:
      - {alertname: NodeDown, eval_time: 9m}
      - alertname: NodeDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, service: cozystack-exporter, exported_instance: "n4", job: cozystack-exporter, cluster: eu, node: "n4"}
            exp_annotations:
              summary: A node is down.
              description: "n4 is not Ready. Applications degraded: 5. Applications down: 7."
              runbook_url: RUNBOOK_BASE_URL/NodeDown.md
      - {alertname: NodeDown, eval_time: 12m}

  - name: SystemWorkloadDown
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="workloads"}'
        values: 1x80
      - series: 'cozystack_system_workload_down{job="cozystack-exporter", cluster="eu", instance="a", workload_namespace="cozy-fluxcd", workload="flux", cause="crash_loop"}'
        values: _x5 1x6 stale
    alert_rule_test:
      - {alertname: SystemWorkloadDown, eval_time: 9m}
      - alertname: SystemWorkloadDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "cozy-fluxcd/flux", job: cozystack-exporter, cluster: eu, workload_namespace: "cozy-fluxcd", workload: "flux", cause: "crash_loop"}
            exp_annotations:
              summary: A workload of the platform is down or crashing.
              description: "cozy-fluxcd/flux fails (crash_loop)."
              runbook_url: RUNBOOK_BASE_URL/SystemWorkloadDown.md
      - {alertname: SystemWorkloadDown, eval_time: 12m}

  - name: ApplicationFailing, but not for a symptom that any replica has linked
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="workloads"}'
        values: 1x80
      - series: 'cozystack_application_failing{job="cozystack-exporter", cluster="eu", instance="a", app_namespace="tenant-a", app_kind="Postgres", app="db", cause="crash_loop"}'
        values: _x5 1x6 stale
      - series: 'cozystack_application_failing{job="cozystack-exporter", cluster="eu", instance="a", app_namespace="tenant-a", app_kind="Postgres", app="other", cause="node_down"}'
        values: 1x20
      - series: 'cozystack_symptom{job="cozystack-exporter", cluster="eu", instance="b", app_namespace="tenant-a", app_kind="Postgres", app="other", cause="node_down", symptom="ApplicationFailing"}'
        values: 1x20
    alert_rule_test:
      - {alertname: ApplicationFailing, eval_time: 9m}
      - alertname: ApplicationFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "tenant-a/Postgres/db", job: cozystack-exporter, cluster: eu, app_namespace: "tenant-a", app_kind: "Postgres", app: "db", cause: "crash_loop"}
            exp_annotations:
              summary: A tenant's application is failing.
              description: "Postgres tenant-a/db fails (crash_loop)."
              runbook_url: RUNBOOK_BASE_URL/ApplicationFailing.md
      - {alertname: ApplicationFailing, eval_time: 12m}

  - name: NamespaceStuck
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="workloads"}'
        values: 1x80
      - series: 'cozystack_namespace_stuck{job="cozystack-exporter", cluster="eu", instance="a", stuck_namespace="tenant-gone"}'
        values: _x5 1x6 stale
    alert_rule_test:
      - {alertname: NamespaceStuck, eval_time: 9m}
      - alertname: NamespaceStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "tenant-gone", job: cozystack-exporter, cluster: eu, stuck_namespace: "tenant-gone"}
            exp_annotations:
              summary: A namespace does not finish terminating.
              description: "tenant-gone has been terminating for over 15 minutes."
              runbook_url: RUNBOOK_BASE_URL/NamespaceStuck.md
      - {alertname: NamespaceStuck, eval_time: 12m}
