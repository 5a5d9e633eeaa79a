# Generated from internal/check by "make generate". docs/alerts.md explains the expressions.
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
            max without (instance, pod, node, pod_template_hash) (cozystack_tenant_hash_state{state="source_missing"}) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_tenant_hash_state{state="source_missing"}[3m])) == 1
              unless ignoring (tenant_namespace, check, state, reason, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="tenants"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="TenantValuesSourceMissing", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="TenantValuesSourceMissing"} < 900
              )
            )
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
            (max without (instance, pod, node, pod_template_hash) (cozystack_tenant_hash_drift) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_tenant_hash_drift[3m])) == 1
              unless ignoring (tenant_namespace, check, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="tenants"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="TenantHashDrift", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="TenantHashDrift"} < 1500
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="TenantHashDrift"})
          for: 25m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.tenant_namespace }}/{{ $labels.check }}"
          annotations:
            summary: A tenant has drifted from its configuration.
            description: "{{ $labels.tenant_namespace }} fails the {{ $labels.check }} check: it runs on, or hands down, old configuration."
            runbook_url: RUNBOOK_BASE_URL/TenantHashDrift.md
