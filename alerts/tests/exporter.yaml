rule_files: [exporter.rules.yaml]
tests:
  - name: CozystackExporterDown when the last replica fails, and still when its target vanishes
    interval: 1m
    input_series:
      - series: 'up{job="cozystack-exporter", instance="a"}'
        values: 1 0x19 stale
      - series: 'up{job="cozystack-exporter", instance="b"}'
        values: 1x9 0x10 stale
      - series: 'up{job="another", instance="c"}'
        values: 0x60
    alert_rule_test:
      - {alertname: CozystackExporterDown, eval_time: 14m}
      - alertname: CozystackExporterDown
        eval_time: 15m
        exp_alerts: &down
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: cozystack-exporter, job: cozystack-exporter}
            exp_annotations:
              summary: The Cozystack exporter is down.
              description: "No replica of cozystack-exporter can be scraped, so none of its alerts can fire."
              runbook_url: RUNBOOK_BASE_URL/CozystackExporterDown.md
      - {alertname: CozystackExporterDown, eval_time: 60m, exp_alerts: *down}

  - name: CozystackCollectorFailing when no replica can see
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", instance="a", collector="ovn"}'
        values: 0x30
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", instance="b", collector="ovn"}'
        values: 1x9 0x20
    alert_rule_test:
      - {alertname: CozystackCollectorFailing, eval_time: 14m}
      - alertname: CozystackCollectorFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: ovn, job: cozystack-exporter, collector: ovn}
            exp_annotations:
              summary: A collector of the Cozystack exporter cannot see.
              description: "The ovn collector cannot read its source, so none of its alerts can fire."
              runbook_url: RUNBOOK_BASE_URL/CozystackCollectorFailing.md
