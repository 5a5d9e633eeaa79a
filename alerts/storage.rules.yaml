# Generated from internal/check by "make generate". docs/alerts.md explains the expressions.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-storage
spec:
  groups:
    - name: cozystack-exporter.storage
      rules:
        - alert: StoragePoolAtRisk
          expr: |
            max without (instance, pod, exported_node, pod_template_hash) (label_replace(cozystack_storage_pool_at_risk, "node", "$1", "exported_node", "(.+)")) == 1
            or (
              max without (instance, pod, exported_node, pod_template_hash) (label_replace(last_over_time(cozystack_storage_pool_at_risk[3m]), "node", "$1", "exported_node", "(.+)")) == 1
              unless ignoring (node, pool, cause, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="storage"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="StoragePoolAtRisk", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="StoragePoolAtRisk"} < 60
              )
            )
          for: 1m
          labels:
            severity: critical
            service: cozystack-exporter
            exported_instance: "{{ $labels.node }}/{{ $labels.pool }}"
          annotations:
            summary: A storage pool is failing, or about to.
            description: "The pool {{ $labels.pool }} on {{ $labels.node }} is at risk ({{ $labels.cause }})."
            runbook_url: RUNBOOK_BASE_URL/StoragePoolAtRisk.md

        - alert: VolumeUnavailable
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_volume_unavailable) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_volume_unavailable[3m])) == 1
              unless ignoring (volume_namespace, volume, cause, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="storage"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="VolumeUnavailable", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="VolumeUnavailable"} < 60
              )
            )
          for: 1m
          labels:
            severity: critical
            service: cozystack-exporter
            exported_instance: "{{ $labels.volume_namespace }}/{{ $labels.volume }}"
          annotations:
            summary: A volume cannot be used.
            description: "{{ $labels.volume_namespace }}/{{ $labels.volume }} is unavailable ({{ $labels.cause }})."
            runbook_url: RUNBOOK_BASE_URL/VolumeUnavailable.md

        - alert: LinstorControllerDown
          expr: |
            (max without (instance, pod, node, pod_template_hash) (cozystack_linstor_controller_down) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_linstor_controller_down[3m])) == 1
              unless ignoring (collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="storage"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="LinstorControllerDown", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="LinstorControllerDown"} < 300
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="LinstorControllerDown"})
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "linstor-controller"
          annotations:
            summary: LINSTOR's controller is down.
            description: "No volume can be made or attached, and the state of all is unknown."
            runbook_url: RUNBOOK_BASE_URL/LinstorControllerDown.md

        - alert: SatelliteOffline
          expr: |
            (max without (instance, pod, exported_node, pod_template_hash) (label_replace(cozystack_satellite_offline, "node", "$1", "exported_node", "(.+)")) == 1
            or (
              max without (instance, pod, exported_node, pod_template_hash) (label_replace(last_over_time(cozystack_satellite_offline[3m]), "node", "$1", "exported_node", "(.+)")) == 1
              unless ignoring (node, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="storage"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="SatelliteOffline", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="SatelliteOffline"} < 600
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, exported_node, pod_template_hash) (label_replace(cozystack_symptom{symptom="SatelliteOffline"}, "node", "$1", "exported_node", "(.+)"))
          for: 10m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.node }}"
          annotations:
            summary: LINSTOR has lost a node's satellite.
            description: "The satellite on {{ $labels.node }} is not online."
            runbook_url: RUNBOOK_BASE_URL/SatelliteOffline.md

        - alert: VolumeDegraded
          expr: |
            (max without (instance, pod, node, pod_template_hash) (cozystack_volume_degraded) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_volume_degraded[3m])) == 1
              unless ignoring (volume_namespace, volume, cause, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="storage"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="VolumeDegraded", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="VolumeDegraded"} < 600
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="VolumeDegraded"})
          for: 10m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.volume_namespace }}/{{ $labels.volume }}"
          annotations:
            summary: A volume has lost a copy.
            description: "{{ $labels.volume_namespace }}/{{ $labels.volume }} is degraded ({{ $labels.cause }})."
            runbook_url: RUNBOOK_BASE_URL/VolumeDegraded.md

        - alert: StoragePoolLow
          expr: |
            max without (instance, pod, exported_node, pod_template_hash) (label_replace(cozystack_storage_pool_low, "node", "$1", "exported_node", "(.+)")) == 1
            or (
              max without (instance, pod, exported_node, pod_template_hash) (label_replace(last_over_time(cozystack_storage_pool_low[3m]), "node", "$1", "exported_node", "(.+)")) == 1
              unless ignoring (node, pool, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="storage"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="StoragePoolLow", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="StoragePoolLow"} < 900
              )
            )
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.node }}/{{ $labels.pool }}"
          annotations:
            summary: A storage pool is running out of space.
            description: "The pool {{ $labels.pool }} on {{ $labels.node }} has under 10% free."
            runbook_url: RUNBOOK_BASE_URL/StoragePoolLow.md
