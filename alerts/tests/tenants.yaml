rule_files: [tenants.rules.yaml]
tests:
  - name: TenantValuesSourceMissing
    interval: 1m
    input_series:
      - &working
        series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="tenants"}'
        values: 1x80
      - series: 'cozystack_tenant_hash_state{job="cozystack-exporter", cluster="eu", instance="a", tenant_namespace="tenant-a", check="values", state="source_missing"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: TenantValuesSourceMissing, eval_time: 19m}
      - alertname: TenantValuesSourceMissing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a, job: cozystack-exporter, cluster: eu, tenant_namespace: tenant-a, check: values, state: source_missing}
            exp_annotations:
              summary: A tenant lacks a source of its values.
              description: "A Secret or ConfigMap that tenant-a takes its values from is missing, so no change reaches it."
              runbook_url: RUNBOOK_BASE_URL/TenantValuesSourceMissing.md
      - {alertname: TenantValuesSourceMissing, eval_time: 22m}

  - name: TenantHashDrift
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_tenant_hash_drift{job="cozystack-exporter", cluster="eu", instance="a", tenant_namespace="tenant-a", check="values"}'
        values: 0x4 1x26 0
    alert_rule_test:
      - {alertname: TenantHashDrift, eval_time: 29m}
      - alertname: TenantHashDrift
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/values, job: cozystack-exporter, cluster: eu, tenant_namespace: tenant-a, check: values}
            exp_annotations:
              summary: A tenant has drifted from its configuration.
              description: "tenant-a fails the values check: it runs on, or hands down, old configuration."
              runbook_url: RUNBOOK_BASE_URL/TenantHashDrift.md
      - {alertname: TenantHashDrift, eval_time: 32m}

  - name: Two replicas give one alert, and two clusters give two
    interval: 1m
    input_series:
      - series: 'cozystack_tenant_hash_drift{job="cozystack-exporter", cluster="eu", instance="a", pod="a", tenant_namespace="tenant-a", check="values"}'
        values: 1x30
      - series: 'cozystack_tenant_hash_drift{job="cozystack-exporter", cluster="eu", instance="b", pod="b", tenant_namespace="tenant-a", check="values"}'
        values: 1x30
      - series: 'cozystack_tenant_hash_drift{job="cozystack-exporter", cluster="us", instance="c", pod="c", tenant_namespace="tenant-a", check="values"}'
        values: 1x30
    alert_rule_test:
      - alertname: TenantHashDrift
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/values, job: cozystack-exporter, cluster: eu, tenant_namespace: tenant-a, check: values}
            exp_annotations:
              summary: A tenant has drifted from its configuration.
              description: "tenant-a fails the values check: it runs on, or hands down, old configuration."
              runbook_url: RUNBOOK_BASE_URL/TenantHashDrift.md
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/values, job: cozystack-exporter, cluster: us, tenant_namespace: tenant-a, check: values}
            exp_annotations:
              summary: A tenant has drifted from its configuration.
              description: "tenant-a fails the values check: it runs on, or hands down, old configuration."
              runbook_url: RUNBOOK_BASE_URL/TenantHashDrift.md

  - name: A restart with a gap of two minutes does not reset the wait
    interval: 1m
    input_series:
      - series: 'cozystack_tenant_hash_drift{job="cozystack-exporter", cluster="eu", instance="a", pod="a", tenant_namespace="tenant-a", check="values"}'
        values: 1x10 stale
      - series: 'cozystack_tenant_hash_drift{job="cozystack-exporter", cluster="eu", instance="b", pod="b", tenant_namespace="tenant-a", check="values"}'
        values: _x13 1x20
    alert_rule_test:
      - alertname: TenantHashDrift
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: tenant-a/values, job: cozystack-exporter, cluster: eu, tenant_namespace: tenant-a, check: values}
            exp_annotations:
              summary: A tenant has drifted from its configuration.
              description: "tenant-a fails the values check: it runs on, or hands down, old configuration."
              runbook_url: RUNBOOK_BASE_URL/TenantHashDrift.md
