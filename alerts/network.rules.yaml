# Generated from internal/check by "make generate". docs/alerts.md explains the expressions.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-network
spec:
  groups:
    - name: cozystack-exporter.network
      rules:
        - alert: OVNNorthdDown
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_ovn_northd_down) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_northd_down[3m])) == 1
              unless ignoring (collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="network"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNNorthdDown", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNNorthdDown"} < 60
              )
            )
          for: 1m
          labels:
            severity: critical
            service: cozystack-exporter
            exported_instance: "ovn-northd"
          annotations:
            summary: No ovn-northd is active.
            description: "No ovn-northd turns changes into flows, so no new pod or VM gets a network."
            runbook_url: RUNBOOK_BASE_URL/OVNNorthdDown.md

        - alert: OVNNorthdStalled
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_ovn_northd_stalled) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_northd_stalled[3m])) == 1
              unless ignoring (collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="network"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNNorthdStalled", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNNorthdStalled"} < 60
              )
            )
          for: 1m
          labels:
            severity: critical
            service: cozystack-exporter
            exported_instance: "ovn-northd"
          annotations:
            summary: The active ovn-northd does not do its work.
            description: "One ovn-northd holds the lock, but changes do not reach SB, so no new pod or VM gets a network."
            runbook_url: RUNBOOK_BASE_URL/OVNNorthdStalled.md

        - alert: KubeOVNComponentDown
          expr: |
            (max without (instance, pod, exported_node, pod_template_hash) (label_replace(cozystack_kubeovn_component_down, "node", "$1", "exported_node", "(.+)")) == 1
            or (
              max without (instance, pod, exported_node, pod_template_hash) (label_replace(last_over_time(cozystack_kubeovn_component_down[3m]), "node", "$1", "exported_node", "(.+)")) == 1
              unless ignoring (component, node, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="network"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="KubeOVNComponentDown", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="KubeOVNComponentDown"} < 300
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, exported_node, pod_template_hash) (label_replace(cozystack_symptom{symptom="KubeOVNComponentDown"}, "node", "$1", "exported_node", "(.+)"))
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.component }}/{{ $labels.node }}"
          annotations:
            summary: A workload of Kube-OVN has no ready pod.
            description: "{{ $labels.component }} has no ready pod{{ with $labels.node }} on {{ . }}{{ end }}."
            runbook_url: RUNBOOK_BASE_URL/KubeOVNComponentDown.md

        - alert: OVNChassisMissing
          expr: |
            max without (instance, pod, exported_node, pod_template_hash) (label_replace(cozystack_ovn_chassis_missing, "node", "$1", "exported_node", "(.+)")) == 1
            or (
              max without (instance, pod, exported_node, pod_template_hash) (label_replace(last_over_time(cozystack_ovn_chassis_missing[3m]), "node", "$1", "exported_node", "(.+)")) == 1
              unless ignoring (node, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="network"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNChassisMissing", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNChassisMissing"} < 300
              )
            )
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.node }}"
          annotations:
            summary: A node is not registered in OVN.
            description: "{{ $labels.node }} is Ready but has no chassis, so its pods cannot be reached from other nodes."
            runbook_url: RUNBOOK_BASE_URL/OVNChassisMissing.md

        - alert: OVNChassisStale
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_ovn_chassis_stale) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_chassis_stale[3m])) == 1
              unless ignoring (chassis, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="network"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNChassisStale", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNChassisStale"} < 900
              )
            )
          for: 15m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.chassis }}"
          annotations:
            summary: OVN has a chassis that no node uses.
            description: "The chassis {{ $labels.chassis }} belongs to no node, or is left from an earlier install of one."
            runbook_url: RUNBOOK_BASE_URL/OVNChassisStale.md

        - alert: SubnetExhausted
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_subnet_exhausted) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_subnet_exhausted[3m])) == 1
              unless ignoring (subnet, family, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="network"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="SubnetExhausted", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="SubnetExhausted"} < 300
              )
            )
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.subnet }}/{{ $labels.family }}"
          annotations:
            summary: A Subnet has no free address.
            description: "{{ $labels.subnet }} has no free {{ $labels.family }} address, so no new pod or VM in it gets one."
            runbook_url: RUNBOOK_BASE_URL/SubnetExhausted.md

        - alert: PodsWithoutAddress
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_pods_without_address) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_pods_without_address[3m])) == 1
              unless ignoring (collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="network"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="PodsWithoutAddress", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="PodsWithoutAddress"} < 300
              )
            )
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "kube-ovn-controller"
          annotations:
            summary: Scheduled pods get no address.
            description: "kube-ovn-controller gives pods no address, and no other check says why."
            runbook_url: RUNBOOK_BASE_URL/PodsWithoutAddress.md

        - alert: SubnetFillingUp
          expr: |
            min without (instance, pod, node, pod_template_hash) (predict_linear(cozystack_subnet_addresses_free[6h], 24 * 3600)) < 0
            and
            min without (instance, pod, node, pod_template_hash) (cozystack_subnet_addresses_free > 0
              and cozystack_subnet_addresses_free < cozystack_subnet_addresses_used / 4)
          for: 30m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.subnet }}/{{ $labels.family }}"
          annotations:
            summary: A Subnet will soon have no free address.
            description: "{{ $labels.subnet }} has under a fifth of its {{ $labels.family }} addresses left, and at the pace of the last six hours runs out within a day."
            runbook_url: RUNBOOK_BASE_URL/SubnetFillingUp.md
