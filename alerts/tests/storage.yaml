rule_files: [storage.rules.yaml]
tests:
  - name: StoragePoolAtRisk
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="storage"}'
        values: 1x80
      - series: 'cozystack_storage_pool_at_risk{job="cozystack-exporter", cluster="eu", instance="a", node="n1", pool="data", cause="thin_full"}'
        values: _x5 1x2 stale
    alert_rule_test:
      - {alertname: StoragePoolAtRisk, eval_time: 5m}
      - alertname: StoragePoolAtRisk
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, service: cozystack-exporter, exported_instance: "n1/data", job: cozystack-exporter, cluster: eu, node: "n1", pool: "data", cause: "thin_full"}
            exp_annotations:
              summary: A storage pool is failing, or about to.
              description: "The pool data on n1 is at risk (thin_full)."
              runbook_url: RUNBOOK_BASE_URL/StoragePoolAtRisk.md
      - {alertname: StoragePoolAtRisk, eval_time: 8m}

  - name: VolumeUnavailable
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="storage"}'
        values: 1x80
      - series: 'cozystack_volume_unavailable{job="cozystack-exporter", cluster="eu", instance="a", volume_namespace="tenant-a", volume="data", cause="no_quorum"}'
        values: _x5 1x2 stale
    alert_rule_test:
      - {alertname: VolumeUnavailable, eval_time: 5m}
      - alertname: VolumeUnavailable
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, service: cozystack-exporter, exported_instance: "tenant-a/data", job: cozystack-exporter, cluster: eu, volume_namespace: "tenant-a", volume: "data", cause: "no_quorum"}
            exp_annotations:
              summary: A volume cannot be used.
              description: "tenant-a/data is unavailable (no_quorum)."
              runbook_url: RUNBOOK_BASE_URL/VolumeUnavailable.md
      - {alertname: VolumeUnavailable, eval_time: 8m}

  - name: LinstorControllerDown
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="storage"}'
        values: 1x80
      - series: 'cozystack_linstor_controller_down{job="cozystack-exporter", cluster="eu", instance="a"}'
        values: _x5 1x6 stale
    alert_rule_test:
      - {alertname: LinstorControllerDown, eval_time: 9m}
      - alertname: LinstorControllerDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "linstor-controller", job: cozystack-exporter, cluster: eu}
            exp_annotations:
              summary: LINSTOR's controller is down.
              description: "No volume can be made or attached, and the state of all is unknown."
              runbook_url: RUNBOOK_BASE_URL/LinstorControllerDown.md
      - {alertname: LinstorControllerDown, eval_time: 12m}

  - name: SatelliteOffline, but not on a dead node, even if the scrape adds a label node
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="storage"}'
        values: 1x80
      - series: 'cozystack_satellite_offline{job="cozystack-exporter", cluster="eu", instance="a", node="n1"}'
        values: _x5 1x11 stale
      - series: 'cozystack_satellite_offline{job="cozystack-exporter", cluster="eu", instance="a", node="own", exported_node="dead"}'
        values: 1x30
      - series: 'cozystack_symptom{job="cozystack-exporter", cluster="eu", instance="a", node="own", exported_node="dead", symptom="SatelliteOffline"}'
        values: 1x30
    alert_rule_test:
      - {alertname: SatelliteOffline, eval_time: 14m}
      - alertname: SatelliteOffline
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "n1", job: cozystack-exporter, cluster: eu, node: "n1"}
            exp_annotations:
              summary: LINSTOR has lost a node's satellite.
              description: "The satellite on n1 is not online."
              runbook_url: RUNBOOK_BASE_URL/SatelliteOffline.md
      - {alertname: SatelliteOffline, eval_time: 17m}

  - name: VolumeDegraded
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="storage"}'
        values: 1x80
      - series: 'cozystack_volume_degraded{job="cozystack-exporter", cluster="eu", instance="a", volume_namespace="tenant-a", volume="data", cause="outdated"}'
        values: _x5 1x11 stale
    alert_rule_test:
      - {alertname: VolumeDegraded, eval_time: 14m}
      - alertname: VolumeDegraded
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "tenant-a/data", job: cozystack-exporter, cluster: eu, volume_namespace: "tenant-a", volume: "data", cause: "outdated"}
            exp_annotations:
              summary: A volume has lost a copy.
              description: "tenant-a/data is degraded (outdated)."
              runbook_url: RUNBOOK_BASE_URL/VolumeDegraded.md
      - {alertname: VolumeDegraded, eval_time: 17m}

  - name: StoragePoolLow
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="storage"}'
        values: 1x80
      - series: 'cozystack_storage_pool_low{job="cozystack-exporter", cluster="eu", instance="a", node="n1", pool="data"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: StoragePoolLow, eval_time: 19m}
      - alertname: StoragePoolLow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "n1/data", job: cozystack-exporter, cluster: eu, node: "n1", pool: "data"}
            exp_annotations:
              summary: A storage pool is running out of space.
              description: "The pool data on n1 has under 10% free."
              runbook_url: RUNBOOK_BASE_URL/StoragePoolLow.md
      - {alertname: StoragePoolLow, eval_time: 22m}
