# Generated from internal/check by "make generate". docs/alerts.md explains the expressions.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-exporter
spec:
  groups:
    - name: cozystack-exporter.exporter
      rules:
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
