# Generated from internal/check by "make generate". docs/alerts.md explains the expressions.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-workloads
spec:
  groups:
    - name: cozystack-exporter.workloads
      rules:
        - alert: NodeDown
          expr: |
            max without (instance, pod, exported_node, pod_template_hash) (label_replace(cozystack_node_down, "node", "$1", "exported_node", "(.+)")) == 1
            or (
              max without (instance, pod, exported_node, pod_template_hash) (label_replace(last_over_time(cozystack_node_down[3m]), "node", "$1", "exported_node", "(.+)")) == 1
              unless ignoring (node, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="workloads"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="NodeDown", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="NodeDown"} < 300
              )
            )
          for: 5m
          labels:
            severity: critical
            service: cozystack-exporter
            exported_instance: "{{ $labels.node }}"
          annotations:
            summary: A node is down.
            description: "{{ $labels.node }} is not Ready.{{ range printf \"max without (instance, pod, node) (cozystack_node_applications_hit{down_node='%s'})\" $labels.node | query | sortByLabel \"state\" }} Applications {{ .Labels.state }}: {{ .Value }}.{{ end }}"
            runbook_url: RUNBOOK_BASE_URL/NodeDown.md

        - alert: SystemWorkloadDown
          expr: |
            (max without (instance, pod, node, pod_template_hash) (cozystack_system_workload_down) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_system_workload_down[3m])) == 1
              unless ignoring (workload_namespace, workload, cause, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="workloads"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="SystemWorkloadDown", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="SystemWorkloadDown"} < 300
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="SystemWorkloadDown"})
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.workload_namespace }}/{{ $labels.workload }}"
          annotations:
            summary: A workload of the platform is down or crashing.
            description: "{{ $labels.workload_namespace }}/{{ $labels.workload }} fails ({{ $labels.cause }})."
            runbook_url: RUNBOOK_BASE_URL/SystemWorkloadDown.md

        - alert: ApplicationFailing
          expr: |
            (max without (instance, pod, node, pod_template_hash) (cozystack_application_failing) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_application_failing[3m])) == 1
              unless ignoring (app_namespace, app_kind, app, cause, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="workloads"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="ApplicationFailing", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="ApplicationFailing"} < 300
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="ApplicationFailing"})
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.app_namespace }}/{{ $labels.app_kind }}/{{ $labels.app }}"
          annotations:
            summary: A tenant's application is failing.
            description: "{{ $labels.app_kind }} {{ $labels.app_namespace }}/{{ $labels.app }} fails ({{ $labels.cause }})."
            runbook_url: RUNBOOK_BASE_URL/ApplicationFailing.md

        - alert: NamespaceStuck
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_namespace_stuck) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_namespace_stuck[3m])) == 1
              unless ignoring (stuck_namespace, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="workloads"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="NamespaceStuck", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="NamespaceStuck"} < 300
              )
            )
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.stuck_namespace }}"
          annotations:
            summary: A namespace does not finish terminating.
            description: "{{ $labels.stuck_namespace }} has been terminating for over 15 minutes."
            runbook_url: RUNBOOK_BASE_URL/NamespaceStuck.md
