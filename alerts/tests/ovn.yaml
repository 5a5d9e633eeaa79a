rule_files: [ovn.rules.yaml]
evaluation_interval: 30s
tests:
  - name: OVNSplitBrain
    interval: 1m
    input_series:
      - &working
        series: 'cozystack_exporter_collector_success{job="cozystack-exporter", cluster="eu", instance="a", collector="ovn"}'
        values: 1x80
      - series: 'cozystack_ovn_split_brain{job="cozystack-exporter", cluster="eu", instance="a", db="nb"}'
        values: 0x4 1x2 0
    alert_rule_test:
      - {alertname: OVNSplitBrain, eval_time: 5m}
      - alertname: OVNSplitBrain
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, service: cozystack-exporter, exported_instance: nb, job: cozystack-exporter, cluster: eu, db: nb}
            exp_annotations:
              summary: An OVN database has split into several.
              description: "The members of the nb database serve different data. Restart nothing until you know which side to keep."
              runbook_url: RUNBOOK_BASE_URL/OVNSplitBrain.md
      - {alertname: OVNSplitBrain, eval_time: 8m}

  - name: OVNQuorumLost
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_ovn_has_quorum{job="cozystack-exporter", cluster="eu", instance="a", db="nb"}'
        values: 1x4 0x2 1
    alert_rule_test:
      - {alertname: OVNQuorumLost, eval_time: 5m}
      - alertname: OVNQuorumLost
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, service: cozystack-exporter, exported_instance: nb, job: cozystack-exporter, cluster: eu, db: nb}
            exp_annotations:
              summary: An OVN database has lost quorum.
              description: "The nb database has no leader with a live majority, so no pod or VM can get a network."
              runbook_url: RUNBOOK_BASE_URL/OVNQuorumLost.md
      - {alertname: OVNQuorumLost, eval_time: 8m}

  - name: OVNStorageFailed
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_ovn_member_storage_ok{job="cozystack-exporter", cluster="eu", instance="a", db="nb", member="ovn-central-3"}'
        values: 1x4 0x2 1
    alert_rule_test:
      - {alertname: OVNStorageFailed, eval_time: 5m}
      - alertname: OVNStorageFailed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, service: cozystack-exporter, exported_instance: nb/ovn-central-3, job: cozystack-exporter, cluster: eu, db: nb, member: ovn-central-3}
            exp_annotations:
              summary: An OVN database server cannot use its storage.
              description: "ovn-central-3 cannot write or apply the log of the nb database."
              runbook_url: RUNBOOK_BASE_URL/OVNStorageFailed.md
      - {alertname: OVNStorageFailed, eval_time: 8m}

  - name: OVNStaleServer
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_ovn_server_stale{job="cozystack-exporter", cluster="eu", instance="a", db="nb", server_id="465c", address="tcp:[192.0.2.3]:6643"}'
        values: 0x4 1x6 0
    alert_rule_test:
      - {alertname: OVNStaleServer, eval_time: 9m}
      - alertname: OVNStaleServer
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: nb/465c, job: cozystack-exporter, cluster: eu, db: nb, server_id: "465c", address: "tcp:[192.0.2.3]:6643"}
            exp_annotations:
              summary: An OVN cluster counts a server that no longer exists.
              description: "Server 465c at tcp:[192.0.2.3]:6643 is a voter of the nb database, but belongs to no member."
              runbook_url: RUNBOOK_BASE_URL/OVNStaleServer.md
      - {alertname: OVNStaleServer, eval_time: 12m}

  - name: OVNMemberDown
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_ovn_member_down{job="cozystack-exporter", cluster="eu", instance="a", db="nb", member="ovn-central-3"}'
        values: 0x4 1x11 0
      - series: 'cozystack_ovn_member_node{job="cozystack-exporter", cluster="eu", instance="a", node="exporters-own", db="nb", member="ovn-central-3", member_node="cp3"}'
        values: 1x16
    alert_rule_test:
      - {alertname: OVNMemberDown, eval_time: 14m}
      - alertname: OVNMemberDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: nb/ovn-central-3, job: cozystack-exporter, cluster: eu, db: nb, member: ovn-central-3}
            exp_annotations:
              summary: An OVN member is down.
              description: "ovn-central-3 has no running pod, or its nb database does not answer. Its node is cp3."
              runbook_url: RUNBOOK_BASE_URL/OVNMemberDown.md
      - {alertname: OVNMemberDown, eval_time: 17m}

  - name: OVNMemberUnreachable
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_ovn_member_unreachable{job="cozystack-exporter", cluster="eu", instance="a", db="nb", member="ovn-central-3"}'
        values: 0x4 1x11 0
    alert_rule_test:
      - {alertname: OVNMemberUnreachable, eval_time: 14m}
      - alertname: OVNMemberUnreachable
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: nb/ovn-central-3, job: cozystack-exporter, cluster: eu, db: nb, member: ovn-central-3}
            exp_annotations:
              summary: The state of an OVN member is unknown.
              description: "The exporter cannot exec in ovn-central-3 to ask about the nb database."
              runbook_url: RUNBOOK_BASE_URL/OVNMemberUnreachable.md
      - {alertname: OVNMemberUnreachable, eval_time: 17m}

  - name: OVNMemberNotInCluster
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_ovn_member_not_in_cluster{job="cozystack-exporter", cluster="eu", instance="a", db="nb", member="ovn-central-3"}'
        values: 0x4 1x11 0
    alert_rule_test:
      - {alertname: OVNMemberNotInCluster, eval_time: 14m}
      - alertname: OVNMemberNotInCluster
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: nb/ovn-central-3, job: cozystack-exporter, cluster: eu, db: nb, member: ovn-central-3}
            exp_annotations:
              summary: An OVN member runs outside its cluster.
              description: "ovn-central-3 is joining, leaving or has left the nb database."
              runbook_url: RUNBOOK_BASE_URL/OVNMemberNotInCluster.md
      - {alertname: OVNMemberNotInCluster, eval_time: 17m}

  - name: OVNMemberDisconnected
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_ovn_member_disconnected{job="cozystack-exporter", cluster="eu", instance="a", db="nb", member="ovn-central-3"}'
        values: 0x4 1x6 0
    alert_rule_test:
      - {alertname: OVNMemberDisconnected, eval_time: 9m}
      - alertname: OVNMemberDisconnected
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: nb/ovn-central-3, job: cozystack-exporter, cluster: eu, db: nb, member: ovn-central-3}
            exp_annotations:
              summary: An OVN member is cut off from its leader.
              description: "ovn-central-3 knows no leader of the nb database, or the leader does not hear it."
              runbook_url: RUNBOOK_BASE_URL/OVNMemberDisconnected.md
      - {alertname: OVNMemberDisconnected, eval_time: 12m}

  - name: OVNLinkDown
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_ovn_link_up{job="cozystack-exporter", cluster="eu", instance="a", db="nb", member="ovn-central-2", peer="ovn-central-3"}'
        values: 1x4 0x11 1
    alert_rule_test:
      - {alertname: OVNLinkDown, eval_time: 14m}
      - alertname: OVNLinkDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: nb/ovn-central-2/ovn-central-3, job: cozystack-exporter, cluster: eu, db: nb, member: ovn-central-2, peer: ovn-central-3}
            exp_annotations:
              summary: Two OVN members cannot reach each other.
              description: "ovn-central-2 and ovn-central-3 have no Raft connection for the nb database."
              runbook_url: RUNBOOK_BASE_URL/OVNLinkDown.md
      - {alertname: OVNLinkDown, eval_time: 17m}

  - name: OVNViewsDiverge
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_ovn_divergence{job="cozystack-exporter", cluster="eu", instance="a", db="nb", aspect="term"}'
        values: 0x4 1x11 0
    alert_rule_test:
      - {alertname: OVNViewsDiverge, eval_time: 14m}
      - alertname: OVNViewsDiverge
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: nb/term, job: cozystack-exporter, cluster: eu, db: nb, aspect: term}
            exp_annotations:
              summary: The members of an OVN cluster disagree.
              description: "The members of the nb database disagree on the term."
              runbook_url: RUNBOOK_BASE_URL/OVNViewsDiverge.md
      - {alertname: OVNViewsDiverge, eval_time: 17m}

  - name: OVNFollowerLagging
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_ovn_member_lag_entries{job="cozystack-exporter", cluster="eu", instance="a", db="nb", member="ovn-central-3"}'
        values: 1000x4 1001x11 1000
    alert_rule_test:
      - {alertname: OVNFollowerLagging, eval_time: 14m}
      - alertname: OVNFollowerLagging
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: nb/ovn-central-3, job: cozystack-exporter, cluster: eu, db: nb, member: ovn-central-3}
            exp_annotations:
              summary: An OVN follower is far behind.
              description: "ovn-central-3 is 1001 entries behind the leader of the nb database."
              runbook_url: RUNBOOK_BASE_URL/OVNFollowerLagging.md
      - {alertname: OVNFollowerLagging, eval_time: 17m}

  - name: OVNLeaderLabelWrong
    interval: 1m
    input_series:
      - *working
      - series: 'cozystack_ovn_member_leader_label_wrong{job="cozystack-exporter", cluster="eu", instance="a", db="nb", member="ovn-central-3"}'
        values: 0x4 1x6 0
    alert_rule_test:
      - {alertname: OVNLeaderLabelWrong, eval_time: 9m}
      - alertname: OVNLeaderLabelWrong
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: nb/ovn-central-3, job: cozystack-exporter, cluster: eu, db: nb, member: ovn-central-3}
            exp_annotations:
              summary: An OVN leader label is wrong.
              description: "The label ovn-nb-leader of ovn-central-3 disagrees with the real leader, so the Service ovn-nb misleads its clients."
              runbook_url: RUNBOOK_BASE_URL/OVNLeaderLabelWrong.md
      - {alertname: OVNLeaderLabelWrong, eval_time: 12m}

  - name: OVNElectionStorm, but not for handovers or a rolling restart
    interval: 1m
    input_series:
      - series: 'cozystack_ovn_leader_changes_total{job="cozystack-exporter", instance="a", db="nb", reason="timeout"}'
        values: 0x20 1+1x20
      - series: 'cozystack_ovn_leader_changes_total{job="cozystack-exporter", instance="a", db="sb", reason="leadership_transfer"}'
        values: 0+2x40
      - series: 'cozystack_ovn_leader_changes_total{job="cozystack-exporter", instance="a", db="sb", reason="timeout"}'
        values: 0x20 1 2 3x20
    alert_rule_test:
      - {alertname: OVNElectionStorm, eval_time: 20m}
      - alertname: OVNElectionStorm
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, service: cozystack-exporter, exported_instance: nb, job: cozystack-exporter, db: nb}
            exp_annotations:
              summary: An OVN database keeps losing its leader.
              description: "The nb database has had five or more elections after a timeout within 15 minutes."
              runbook_url: RUNBOOK_BASE_URL/OVNElectionStorm.md

  - name: A held value starts no alert, whether its pod is replaced or its collector fails
    interval: 30s
    input_series:
      - {series: 'cozystack_ovn_has_quorum{job="j", cluster="replaced", instance="a", db="nb"}', values: 1x9 0 stale}
      - {series: 'cozystack_exporter_collector_success{job="j", cluster="replaced", instance="a", collector="ovn"}', values: 1x10 stale}
      - {series: 'cozystack_ovn_has_quorum{job="j", cluster="replaced", instance="b", db="nb"}', values: _x11 1x30}
      - {series: 'cozystack_exporter_collector_success{job="j", cluster="replaced", instance="b", collector="ovn"}', values: _x11 1x30}
      - {series: 'cozystack_ovn_has_quorum{job="j", cluster="failed", instance="a", db="nb"}', values: 1x9 0 stale _ _ 1x20}
      - {series: 'cozystack_exporter_collector_success{job="j", cluster="failed", instance="a", collector="ovn"}', values: 1x10 0 0 0 1x20}
      # Seen for all but the last minute of a wait of five.
      - {series: 'cozystack_ovn_member_disconnected{job="j", cluster="failed", instance="a", db="nb", member="m"}', values: 0 0 1x8 stale _ _ 0x20}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[15m])', eval_time: 15m}
      - {expr: 'count(count_over_time(ALERTS{alertstate="pending"}[15m]))', eval_time: 15m, exp_samples: [{labels: "{}", value: 3}]}

  - name: A held value keeps an alert firing, also while the same instance of another cluster can see
    interval: 30s
    input_series:
      - {series: 'cozystack_ovn_has_quorum{job="j", cluster="eu", instance="a", db="nb"}', values: 0x9 stale _ _ _ 0x5}
      - {series: 'cozystack_exporter_collector_success{job="j", cluster="eu", instance="a", collector="ovn"}', values: 1x9 0x3 1x5}
      - {series: 'cozystack_ovn_has_quorum{job="j", cluster="us", instance="a", db="nb"}', values: 1x20}
      - {series: 'cozystack_exporter_collector_success{job="j", cluster="us", instance="a", collector="ovn"}', values: 1x20}
    promql_expr_test:
      - expr: 'sum by (cluster) (count_over_time(ALERTS{alertstate="firing"}[1h]))'
        eval_time: 9m
        exp_samples: [{labels: '{cluster="eu"}', value: 17}]
