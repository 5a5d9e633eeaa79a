# Generated from internal/check by "make generate". docs/alerts.md explains the expressions.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-exporter
spec:
  groups:
    - name: cozystack-exporter.exporter
      rules:
        - alert: NodeNotSafeToStop
          expr: |
            min without (instance, pod, exported_node, pod_template_hash) (
              label_replace(cozystack_node_ok_to_stop, "node", "$1", "exported_node", "(.+)")
            ) == 0
            or max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success) == 0
            or min without (instance, pod, node, pod_template_hash) (cozystack_nodes_without_answer) > 0
          for: 0m
          labels:
            severity: informational
            service: cozystack-exporter
            exported_instance: "nodes/{{ $labels.node }}{{ $labels.collector }}"
          annotations:
            summary: A node must not be rebooted now, or the exporter cannot tell.
            description: "{{ with $labels.node }}{{ . }} is needed.{{ else }}The exporter cannot tell whether a node may go down.{{ end }}"
            runbook_url: RUNBOOK_BASE_URL/NodeNotSafeToStop.md

        - alert: ObjectNotJudged
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_object_not_judged) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_object_not_judged[3m])) == 1
              unless ignoring (subject, reason)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="ObjectNotJudged", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="ObjectNotJudged"} < 900
              )
            )
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.collector }}/{{ $labels.subject }}"
          annotations:
            summary: Something that a check needs cannot be used.
            description: "The {{ $labels.collector }} collector cannot judge {{ $labels.subject }} ({{ $labels.reason }}), so a fault there would go unseen."
            runbook_url: RUNBOOK_BASE_URL/ObjectNotJudged.md

        - alert: CozystackExporterDown
          expr: |
            # A target that has vanished has no "up" at all, so compare with the last day.
            max without (instance, pod, node, pod_template_hash) (max_over_time(up{job=~".*cozystack-exporter.*"}[1d]))
            unless
            max without (instance, pod, node, pod_template_hash) (up{job=~".*cozystack-exporter.*"}) == 1
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.job }}"
          annotations:
            summary: The Cozystack exporter is down.
            description: "No replica of {{ $labels.job }} can be scraped, so none of its alerts can fire."
            runbook_url: RUNBOOK_BASE_URL/CozystackExporterDown.md

        - alert: CozystackCollectorFailing
          expr: |
            max without (instance, pod, node, pod_template_hash) (
              last_over_time(cozystack_exporter_collector_success[3m])
            ) == 0
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.collector }}"
          annotations:
            summary: A collector of the Cozystack exporter cannot see.
            description: "The {{ $labels.collector }} collector cannot read its source, so none of its alerts can fire."
            runbook_url: RUNBOOK_BASE_URL/CozystackCollectorFailing.md
