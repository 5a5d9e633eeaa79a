# docs/alerts.md explains the shape that these expressions share.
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
            min without (instance, pod, node, pod_template_hash) (
              cozystack_apps_api_probe_success
              or (last_over_time(cozystack_apps_api_probe_success[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="platform"} == 1)
            ) == 0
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
            max without (instance, pod, node, pod_template_hash) (
              cozystack_workload_not_operational
              or (last_over_time(cozystack_workload_not_operational[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="platform"} == 1)
            ) == 1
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
            max without (instance, pod, node, pod_template_hash) (
              cozystack_object_misplaced
              or (last_over_time(cozystack_object_misplaced[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="platform"} == 1)
            ) == 1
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
            max without (instance, pod, node, pod_template_hash) (
              cozystack_component_version_skew
              or (last_over_time(cozystack_component_version_skew[3m])
                  unless on (job, instance) cozystack_exporter_collector_success{collector="platform"} == 1)
            ) == 1
          for: 60m
          labels:
            severity: informational
            service: cozystack-exporter
            exported_instance: "{{ $labels.component }}"
          annotations:
            summary: A core component runs another version than the operator.
            description: "The image tag of {{ $labels.component }} differs from that of cozystack-operator."
            runbook_url: RUNBOOK_BASE_URL/ComponentVersionSkew.md
