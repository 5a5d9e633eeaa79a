# Generated from internal/check by "make generate". docs/alerts.md explains the expressions.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-ovn
spec:
  groups:
    - name: cozystack-exporter.ovn
      rules:
        - alert: OVNSplitBrain
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_ovn_split_brain) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_split_brain[3m])) == 1
              unless ignoring (db, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNSplitBrain", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNSplitBrain"} < 60
              )
            )
          for: 1m
          labels:
            severity: critical
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}"
          annotations:
            summary: An OVN database has split into several.
            description: "The members of the {{ $labels.db }} database serve different data. Restart nothing until you know which side to keep."
            runbook_url: RUNBOOK_BASE_URL/OVNSplitBrain.md

        - alert: OVNQuorumLost
          expr: |
            min without (instance, pod, node, pod_template_hash) (cozystack_ovn_has_quorum) == 0
            or (
              min without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_has_quorum[3m])) == 0
              unless ignoring (db, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNQuorumLost", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNQuorumLost"} < 60
              )
            )
          for: 1m
          labels:
            severity: critical
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}"
          annotations:
            summary: An OVN database has lost quorum.
            description: "The {{ $labels.db }} database has no leader with a live majority, so no pod or VM can get a network."
            runbook_url: RUNBOOK_BASE_URL/OVNQuorumLost.md

        - alert: OVNStorageFailed
          expr: |
            min without (instance, pod, node, pod_template_hash) (cozystack_ovn_member_storage_ok) == 0
            or (
              min without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_member_storage_ok[3m])) == 0
              unless ignoring (db, member, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNStorageFailed", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNStorageFailed"} < 60
              )
            )
          for: 1m
          labels:
            severity: critical
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}/{{ $labels.member }}"
          annotations:
            summary: An OVN database server cannot use its storage.
            description: "{{ $labels.member }} cannot write or apply the log of the {{ $labels.db }} database."
            runbook_url: RUNBOOK_BASE_URL/OVNStorageFailed.md

        - alert: OVNStaleServer
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_ovn_server_stale) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_server_stale[3m])) == 1
              unless ignoring (db, server_id, address, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNStaleServer", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNStaleServer"} < 300
              )
            )
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}/{{ $labels.server_id }}"
          annotations:
            summary: An OVN cluster counts a server that no longer exists.
            description: "Server {{ $labels.server_id }} at {{ $labels.address }} is a voter of the {{ $labels.db }} database, but belongs to no member."
            runbook_url: RUNBOOK_BASE_URL/OVNStaleServer.md

        - alert: OVNMemberDown
          expr: |
            (max without (instance, pod, node, pod_template_hash) (cozystack_ovn_member_down) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_member_down[3m])) == 1
              unless ignoring (db, member, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNMemberDown", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNMemberDown"} < 600
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="OVNMemberDown"})
          for: 10m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}/{{ $labels.member }}"
          annotations:
            summary: An OVN member is down.
            description: "{{ $labels.member }} has no running pod, or its {{ $labels.db }} database does not answer.{{ with printf \"cozystack_ovn_member_node{db='%s',member='%s'}\" $labels.db $labels.member | query }} Its node is {{ . | first | label \"member_node\" }}.{{ end }}"
            runbook_url: RUNBOOK_BASE_URL/OVNMemberDown.md

        - alert: OVNMemberUnreachable
          expr: |
            (max without (instance, pod, node, pod_template_hash) (cozystack_ovn_member_unreachable) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_member_unreachable[3m])) == 1
              unless ignoring (db, member, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNMemberUnreachable", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNMemberUnreachable"} < 600
              )
            ))
            unless ignoring (symptom)
            max without (instance, pod, node, pod_template_hash) (cozystack_symptom{symptom="OVNMemberUnreachable"})
          for: 10m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}/{{ $labels.member }}"
          annotations:
            summary: The state of an OVN member is unknown.
            description: "The exporter cannot exec in {{ $labels.member }} to ask about the {{ $labels.db }} database."
            runbook_url: RUNBOOK_BASE_URL/OVNMemberUnreachable.md

        - alert: OVNMemberNotInCluster
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_ovn_member_not_in_cluster) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_member_not_in_cluster[3m])) == 1
              unless ignoring (db, member, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNMemberNotInCluster", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNMemberNotInCluster"} < 600
              )
            )
          for: 10m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}/{{ $labels.member }}"
          annotations:
            summary: An OVN member runs outside its cluster.
            description: "{{ $labels.member }} is joining, leaving or has left the {{ $labels.db }} database."
            runbook_url: RUNBOOK_BASE_URL/OVNMemberNotInCluster.md

        - alert: OVNMemberDisconnected
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_ovn_member_disconnected) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_member_disconnected[3m])) == 1
              unless ignoring (db, member, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNMemberDisconnected", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNMemberDisconnected"} < 300
              )
            )
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}/{{ $labels.member }}"
          annotations:
            summary: An OVN member is cut off from its leader.
            description: "{{ $labels.member }} knows no leader of the {{ $labels.db }} database, or the leader does not hear it."
            runbook_url: RUNBOOK_BASE_URL/OVNMemberDisconnected.md

        - alert: OVNLinkDown
          expr: |
            min without (instance, pod, node, pod_template_hash) (cozystack_ovn_link_up) == 0
            or (
              min without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_link_up[3m])) == 0
              unless ignoring (db, member, peer, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNLinkDown", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNLinkDown"} < 600
              )
            )
          for: 10m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}/{{ $labels.member }}/{{ $labels.peer }}"
          annotations:
            summary: Two OVN members cannot reach each other.
            description: "{{ $labels.member }} and {{ $labels.peer }} have no Raft connection for the {{ $labels.db }} database."
            runbook_url: RUNBOOK_BASE_URL/OVNLinkDown.md

        - alert: OVNViewsDiverge
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_ovn_divergence{aspect!="cluster_id"}) > 0
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_divergence{aspect!="cluster_id"}[3m])) > 0
              unless ignoring (db, aspect, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNViewsDiverge", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNViewsDiverge"} < 600
              )
            )
          for: 10m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}/{{ $labels.aspect }}"
          annotations:
            summary: The members of an OVN cluster disagree.
            description: "The members of the {{ $labels.db }} database disagree on the {{ $labels.aspect }}."
            runbook_url: RUNBOOK_BASE_URL/OVNViewsDiverge.md

        - alert: OVNFollowerLagging
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_ovn_member_lag_entries) > 1000
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_member_lag_entries[3m])) > 1000
              unless ignoring (db, member, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNFollowerLagging", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNFollowerLagging"} < 600
              )
            )
          for: 10m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}/{{ $labels.member }}"
          annotations:
            summary: An OVN follower is far behind.
            description: "{{ $labels.member }} is {{ $value }} entries behind the leader of the {{ $labels.db }} database."
            runbook_url: RUNBOOK_BASE_URL/OVNFollowerLagging.md

        - alert: OVNLeaderLabelWrong
          expr: |
            max without (instance, pod, node, pod_template_hash) (cozystack_ovn_member_leader_label_wrong) == 1
            or (
              max without (instance, pod, node, pod_template_hash) (last_over_time(cozystack_ovn_member_leader_label_wrong[3m])) == 1
              unless ignoring (db, member, collector)
              max without (instance, pod, node, pod_template_hash) (cozystack_exporter_collector_success{collector="ovn"}) == 1
              and ignoring (alertname, alertstate, alertgroup, severity, service, exported_service, exported_instance) (
                ALERTS{alertname="OVNLeaderLabelWrong", alertstate="firing"} or time() - ALERTS_FOR_STATE{alertname="OVNLeaderLabelWrong"} < 300
              )
            )
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}/{{ $labels.member }}"
          annotations:
            summary: An OVN leader label is wrong.
            description: "The label ovn-{{ $labels.db }}-leader of {{ $labels.member }} disagrees with the real leader, so the Service ovn-{{ $labels.db }} misleads its clients."
            runbook_url: RUNBOOK_BASE_URL/OVNLeaderLabelWrong.md

        - alert: OVNElectionStorm
          expr: |
            max without (instance, pod, node, pod_template_hash, reason) (
              increase(cozystack_ovn_leader_changes_total{reason="timeout"}[15m])
            ) >= 5
          for: 5m
          labels:
            severity: warning
            service: cozystack-exporter
            exported_instance: "{{ $labels.db }}"
          annotations:
            summary: An OVN database keeps losing its leader.
            description: "The {{ $labels.db }} database has had five or more elections after a timeout within 15 minutes."
            runbook_url: RUNBOOK_BASE_URL/OVNElectionStorm.md
