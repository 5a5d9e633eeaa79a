# docs/alerts.md explains the shape that these expressions share.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-tenants
spec:
  groups:
    - name: cozystack-exporter.tenants
      rules:
        - alert: TenantValuesSourceMissing
          expr: |
            max without (instance, pod, node, pod_template_hash) (
              cozystack_tenant_hash_state{state="source_missing"}
              or (last_over_time(cozystack_tenant_hash_state{state="source_missing"}[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="tenants"} == 1)
            ) == 1
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.tenant_namespace }}"
          annotations:
            summary: A tenant lacks a source of its values.
            description: "A Secret or ConfigMap that {{ $labels.tenant_namespace }} takes its values from is missing, so no change reaches it."
            runbook_url: RUNBOOK_BASE_URL/TenantValuesSourceMissing.md

        - alert: TenantHashDrift
          expr: |
            max without (instance, pod, node, pod_template_hash) (
              cozystack_tenant_hash_drift
              or (last_over_time(cozystack_tenant_hash_drift[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="tenants"} == 1)
            ) == 1
          for: 25m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.tenant_namespace }}/{{ $labels.check }}"
          annotations:
            summary: A tenant has drifted from its configuration.
            description: "{{ $labels.tenant_namespace }} fails the {{ $labels.check }} check: it runs on, or hands down, old configuration."
            runbook_url: RUNBOOK_BASE_URL/TenantHashDrift.md
