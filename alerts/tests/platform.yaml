rule_files: [platform.rules.yaml]
tests:
  - name: AppsAPIBroken
    interval: 1m
    input_series:
      - &working
        series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="platform"}'
        values: 1x80
      - series: 'cozystack_apps_api_probe_success{job="cozystack-exporter", cluster="eu", instance="a", probe="list_kind"}'
        values: 1x4 0x11 1
    alert_rule_test:
      - {alertname: AppsAPIBroken, eval_time: 14m}
      - alertname: AppsAPIBroken
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: apps.cozystack.io/list_kind, job: cozystack-exporter, cluster: eu, probe: list_kind}
            exp_annotations:
              summary: The Cozystack applications API is broken.
              description: "apps.cozystack.io fails the probe list_kind."
              runbook_url: RUNBOOK_BASE_URL/AppsAPIBroken.md
      - {alertname: AppsAPIBroken, eval_time: 17m}

  - name: WorkloadNotOperational
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_workload_not_operational{job="cozystack-exporter", cluster="eu", instance="a", workload_namespace="tenant-a", workload="postgres-db"}'
        values: _x5 1x21 stale
    alert_rule_test:
      - {alertname: WorkloadNotOperational, eval_time: 24m}
      - alertname: WorkloadNotOperational
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/postgres-db, job: cozystack-exporter, cluster: eu, workload_namespace: tenant-a, workload: postgres-db}
            exp_annotations:
              summary: A workload has too few replicas.
              description: "The WorkloadMonitor tenant-a/postgres-db counts fewer available replicas than its minimum."
              runbook_url: RUNBOOK_BASE_URL/WorkloadNotOperational.md
      - {alertname: WorkloadNotOperational, eval_time: 27m}

  - name: CozystackObjectMisplaced
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_object_misplaced{job="cozystack-exporter", cluster="eu", instance="a", object_namespace="default", object="mine"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: CozystackObjectMisplaced, eval_time: 19m}
      - alertname: CozystackObjectMisplaced
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: default/mine, job: cozystack-exporter, cluster: eu, object_namespace: default, object: mine}
            exp_annotations:
              summary: A Cozystack object is in the wrong place.
              description: "default/mine has no effect: only cozy-system/cozystack counts."
              runbook_url: RUNBOOK_BASE_URL/CozystackObjectMisplaced.md
      - {alertname: CozystackObjectMisplaced, eval_time: 22m}

  - name: ComponentVersionSkew
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_component_version_skew{job="cozystack-exporter", cluster="eu", instance="a", component="cozystack-api"}'
        values: 0x4 1x61 0
    alert_rule_test:
      - {alertname: ComponentVersionSkew, eval_time: 64m}
      - alertname: ComponentVersionSkew
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: informational, service: cozystack-exporter, exported_instance: cozystack-api, job: cozystack-exporter, cluster: eu, component: cozystack-api}
            exp_annotations:
              summary: A core component runs another version than the operator.
              description: "The image tag of cozystack-api differs from that of cozystack-operator."
              runbook_url: RUNBOOK_BASE_URL/ComponentVersionSkew.md
      - {alertname: ComponentVersionSkew, eval_time: 67m}
