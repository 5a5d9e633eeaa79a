# Generated from internal/check by "make generate". docs/alerts.md explains the expressions.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-platform
spec:
  groups:
    - name: cozystack-exporter.platform
      rules:
        - alert: AppsAPIBroken
          expr: |
            (min without (instance, pod, node, pod_template_hash) (cozystack_apps_api_probe_success) == 0
            or (
              min without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_apps_api_probe_success[3m])) == 0
              unless ignoring (probe, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="platform"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="AppsAPIBroken", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="AppsAPIBroken"} < 600
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="AppsAPIBroken"})
          for: 10m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "apps.cozystack.io/{{ $labels.probe }}"
          annotations:
            summary: The Cozystack applications API is broken.
            description: "apps.cozystack.io fails the probe {{ $labels.probe }}."
            runbook_url: RUNBOOK_BASE_URL/AppsAPIBroken.md

        - alert: WorkloadNotOperational
          expr: |
            (max without (instance, pod, node, pod_template_hash) (cozystack_workload_not_operational) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_workload_not_operational[3m])) == 1
              unless ignoring (workload_namespace, workload, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="platform"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="WorkloadNotOperational", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="WorkloadNotOperational"} < 1200
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="WorkloadNotOperational"})
          for: 20m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.workload_namespace }}/{{ $labels.workload }}"
          annotations:
            summary: A workload has too few replicas.
            description: "The WorkloadMonitor {{ $labels.workload_namespace }}/{{ $labels.workload }} counts fewer available replicas than its minimum."
            runbook_url: RUNBOOK_BASE_URL/WorkloadNotOperational.md

        - alert: CozystackObjectMisplaced
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_object_misplaced) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_object_misplaced[3m])) == 1
              unless ignoring (object_namespace, object, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="platform"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="CozystackObjectMisplaced", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="CozystackObjectMisplaced"} < 900
              )
            )
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.object_namespace }}/{{ $labels.object }}"
          annotations:
            summary: A Cozystack object is in the wrong place.
            description: "{{ $labels.object_namespace }}/{{ $labels.object }} has no effect: only cozy-system/cozystack counts."
            runbook_url: RUNBOOK_BASE_URL/CozystackObjectMisplaced.md

        - alert: ComponentVersionSkew
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_component_version_skew) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_component_version_skew[3m])) == 1
              unless ignoring (component, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="platform"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="ComponentVersionSkew", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="ComponentVersionSkew"} < 3600
              )
            )
          for: 60m
          labels:
            severity: informational
            service: cozystack-exporter
            exported_instance: "{{ $labels.component }}"
          annotations:
            summary: A core component runs another version than the operator.
            description: "The image tag of {{ $labels.component }} differs from that of cozystack-operator."
            runbook_url: RUNBOOK_BASE_URL/ComponentVersionSkew.md
