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

  - name: ObjectNotJudged
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="migration"}'
        values: 1x80
      - series: 'cozystack_object_not_judged{job="cozystack-exporter", cluster="eu", instance="a", collector="migration", subject="cozy-system/cozystack-version", reason="missing"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: ObjectNotJudged, eval_time: 19m}
      - alertname: ObjectNotJudged
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "migration/cozy-system/cozystack-version", job: cozystack-exporter, cluster: eu, collector: "migration", subject: "cozy-system/cozystack-version", reason: "missing"}
            exp_annotations:
              summary: Something that a check needs cannot be used.
              description: "The migration collector cannot judge cozy-system/cozystack-version (missing), so a fault there would go unseen."
              runbook_url: RUNBOOK_BASE_URL/ObjectNotJudged.md
      - {alertname: ObjectNotJudged, eval_time: 22m}

  - name: NodeNotSafeToStop at once, if any replica says no, and while no replica can tell
    interval: 1m
    input_series:
      - series: 'cozystack_node_ok_to_stop{job="cozystack-exporter", cluster="eu", instance="a", node="n1"}'
        values: 1x9
      - series: 'cozystack_node_ok_to_stop{job="cozystack-exporter", cluster="eu", instance="b", node="home", exported_node="n1"}'
        values: 1 0 1x7
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="storage"}'
        values: 1 1 1 0 1x5
      - series: 'cozystack_nodes_without_answer{job="cozystack-exporter", cluster="eu", instance="a"}'
        values: 0 0 0 0 0 2 0x3
    alert_rule_test:
      - {alertname: NodeNotSafeToStop, eval_time: 0m}
      - alertname: NodeNotSafeToStop
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: informational, service: cozystack-exporter, exported_instance: "nodes/n1", job: cozystack-exporter, cluster: eu, node: "n1"}
            exp_annotations:
              summary: A node must not be rebooted now, or the exporter cannot tell.
              description: "n1 is needed."
              runbook_url: RUNBOOK_BASE_URL/NodeNotSafeToStop.md
      - {alertname: NodeNotSafeToStop, eval_time: 2m}
      - alertname: NodeNotSafeToStop
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: informational, service: cozystack-exporter, exported_instance: "nodes/storage", job: cozystack-exporter, cluster: eu, collector: "storage"}
            exp_annotations:
              summary: A node must not be rebooted now, or the exporter cannot tell.
              description: "The exporter cannot tell whether a node may go down."
              runbook_url: RUNBOOK_BASE_URL/NodeNotSafeToStop.md
      - alertname: NodeNotSafeToStop
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: informational, service: cozystack-exporter, exported_instance: "nodes/", job: cozystack-exporter, cluster: eu}
            exp_annotations:
              summary: A node must not be rebooted now, or the exporter cannot tell.
              description: "The exporter cannot tell whether a node may go down."
              runbook_url: RUNBOOK_BASE_URL/NodeNotSafeToStop.md
      - {alertname: NodeNotSafeToStop, eval_time: 6m}
