# Silence must not pass for health: these fire when the other alerts cannot.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-exporter
spec:
  groups:
    - name: cozystack-exporter.exporter
      rules:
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
