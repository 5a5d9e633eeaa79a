rule_files: [network.rules.yaml]
tests:
  - name: OVNNorthdDown
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="network"}'
        values: 1x80
      - series: 'cozystack_ovn_northd_down{job="cozystack-exporter", cluster="eu", instance="a"}'
        values: _x5 1x2 stale
    alert_rule_test:
      - {alertname: OVNNorthdDown, eval_time: 5m}
      - alertname: OVNNorthdDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, service: cozystack-exporter, exported_instance: "ovn-northd", job: cozystack-exporter, cluster: eu}
            exp_annotations:
              summary: No ovn-northd is active.
              description: "No ovn-northd turns changes into flows, so no new pod or VM gets a network."
              runbook_url: RUNBOOK_BASE_URL/OVNNorthdDown.md
      - {alertname: OVNNorthdDown, eval_time: 8m}

  - name: OVNNorthdStalled
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="network"}'
        values: 1x80
      - series: 'cozystack_ovn_northd_stalled{job="cozystack-exporter", cluster="eu", instance="a"}'
        values: _x5 1x2 stale
    alert_rule_test:
      - {alertname: OVNNorthdStalled, eval_time: 5m}
      - alertname: OVNNorthdStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, service: cozystack-exporter, exported_instance: "ovn-northd", job: cozystack-exporter, cluster: eu}
            exp_annotations:
              summary: The active ovn-northd does not do its work.
              description: "One ovn-northd holds the lock, but changes do not reach SB, so no new pod or VM gets a network."
              runbook_url: RUNBOOK_BASE_URL/OVNNorthdStalled.md
      - {alertname: OVNNorthdStalled, eval_time: 8m}

  - name: KubeOVNComponentDown
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="network"}'
        values: 1x80
      - series: 'cozystack_kubeovn_component_down{job="cozystack-exporter", cluster="eu", instance="a", component="kube-ovn-cni", node="n1"}'
        values: _x5 1x6 stale
    alert_rule_test:
      - {alertname: KubeOVNComponentDown, eval_time: 9m}
      - alertname: KubeOVNComponentDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "kube-ovn-cni/n1", job: cozystack-exporter, cluster: eu, component: "kube-ovn-cni", node: "n1"}
            exp_annotations:
              summary: A workload of Kube-OVN has no ready pod.
              description: "kube-ovn-cni has no ready pod on n1."
              runbook_url: RUNBOOK_BASE_URL/KubeOVNComponentDown.md
      - {alertname: KubeOVNComponentDown, eval_time: 12m}

  - name: OVNChassisMissing
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="network"}'
        values: 1x80
      - series: 'cozystack_ovn_chassis_missing{job="cozystack-exporter", cluster="eu", instance="a", node="n1"}'
        values: _x5 1x6 stale
    alert_rule_test:
      - {alertname: OVNChassisMissing, eval_time: 9m}
      - alertname: OVNChassisMissing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "n1", job: cozystack-exporter, cluster: eu, node: "n1"}
            exp_annotations:
              summary: A node is not registered in OVN.
              description: "n1 is Ready but has no chassis, so its pods cannot be reached from other nodes."
              runbook_url: RUNBOOK_BASE_URL/OVNChassisMissing.md
      - {alertname: OVNChassisMissing, eval_time: 12m}

  - name: OVNChassisStale
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="network"}'
        values: 1x80
      - series: 'cozystack_ovn_chassis_stale{job="cozystack-exporter", cluster="eu", instance="a", chassis="c1"}'
        values: _x5 1x16 stale
    alert_rule_test:
      - {alertname: OVNChassisStale, eval_time: 19m}
      - alertname: OVNChassisStale
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "c1", job: cozystack-exporter, cluster: eu, chassis: "c1"}
            exp_annotations:
              summary: OVN has a chassis that no node uses.
              description: "The chassis c1 belongs to no node, or is left from an earlier install of one."
              runbook_url: RUNBOOK_BASE_URL/OVNChassisStale.md
      - {alertname: OVNChassisStale, eval_time: 22m}

  - name: SubnetExhausted
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="network"}'
        values: 1x80
      - series: 'cozystack_subnet_exhausted{job="cozystack-exporter", cluster="eu", instance="a", subnet="ovn-default", family="ipv4"}'
        values: _x5 1x6 stale
    alert_rule_test:
      - {alertname: SubnetExhausted, eval_time: 9m}
      - alertname: SubnetExhausted
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "ovn-default/ipv4", job: cozystack-exporter, cluster: eu, subnet: "ovn-default", family: "ipv4"}
            exp_annotations:
              summary: A Subnet has no free address.
              description: "ovn-default has no free ipv4 address, so no new pod or VM in it gets one."
              runbook_url: RUNBOOK_BASE_URL/SubnetExhausted.md
      - {alertname: SubnetExhausted, eval_time: 12m}

  - name: PodsWithoutAddress
    interval: 1m
    input_series:
      - series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="network"}'
        values: 1x80
      - series: 'cozystack_pods_without_address{job="cozystack-exporter", cluster="eu", instance="a"}'
        values: _x5 1x6 stale
    alert_rule_test:
      - {alertname: PodsWithoutAddress, eval_time: 9m}
      - alertname: PodsWithoutAddress
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: "kube-ovn-controller", job: cozystack-exporter, cluster: eu}
            exp_annotations:
              summary: Scheduled pods get no address.
              description: "kube-ovn-controller gives pods no address, and no other check says why."
              runbook_url: RUNBOOK_BASE_URL/PodsWithoutAddress.md
      - {alertname: PodsWithoutAddress, eval_time: 12m}

  - name: SubnetFillingUp, but not for one that is nearly full and steady, or falling and roomy
    interval: 1m
    input_series:
      - {series: 'cozystack_subnet_addresses_free{instance="a", subnet="filling", family="ipv4"}', values: 200-1x100}
      - {series: 'cozystack_subnet_addresses_used{instance="a", subnet="filling", family="ipv4"}', values: 1800+1x100}
      - {series: 'cozystack_subnet_addresses_free{instance="a", subnet="steady", family="ipv4"}', values: 5x100}
      - {series: 'cozystack_subnet_addresses_used{instance="a", subnet="steady", family="ipv4"}', values: 250x100}
      - {series: 'cozystack_subnet_addresses_free{instance="a", subnet="roomy", family="ipv4"}', values: 1000-2x100}
      - {series: 'cozystack_subnet_addresses_used{instance="a", subnet="roomy", family="ipv4"}', values: 0+2x100}
    alert_rule_test:
      - {alertname: SubnetFillingUp, eval_time: 20m}
      - alertname: SubnetFillingUp
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: filling/ipv4, subnet: filling, family: ipv4}
            exp_annotations:
              summary: A Subnet will soon have no free address.
              description: "filling has under a fifth of its ipv4 addresses left, and at the pace of the last six hours runs out within a day."
              runbook_url: RUNBOOK_BASE_URL/SubnetFillingUp.md

  - name: Two replicas whose scrape adds its own label node give one alert, for the right node
    interval: 1m
    input_series:
      - {series: 'cozystack_ovn_chassis_missing{instance="a", node="x", exported_node="n1"}', values: 1x10}
      - {series: 'cozystack_ovn_chassis_missing{instance="b", node="y", exported_node="n1"}', values: 1x10}
    promql_expr_test:
      - {expr: 'count by (node) (ALERTS{alertstate="firing"})', eval_time: 8m, exp_samples: [{labels: '{node="n1"}', value: 1}]}
