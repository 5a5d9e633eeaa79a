# Optional: the series that kubeovn-plunger's alerts read. See docs/kubeovn-plunger.md.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cozystack-exporter-plunger
spec:
  groups:
    - name: cozystack-exporter.plunger
      rules:
        # Each member under the plunger's labels cid, sid and ip.
        - record: member:cozystack_ovn_identity:max
          expr: |
            max without (instance, pod, node, pod_template_hash, cluster_id, server_id, address) (
              label_replace(label_replace(label_replace(cozystack_ovn_member_info,
                "cid", "$1", "cluster_id", "(.*)"),
                "sid", "$1", "server_id", "(.*)"),
                "ip", "$1", "address", "[a-z]+:\\[?([^\\]]*)\\]?:[0-9]+")
            )

        # Each server that some member of a cluster lists.
        - record: sid:cozystack_ovn_listed:max
          expr: |
            max without (member, server_id) (label_replace(
              max without (instance, pod, node, pod_template_hash, address) (cozystack_ovn_member_view)
              * ignoring (server_id, cid) group_left (cid)
              max without (sid, ip) (member:cozystack_ovn_identity:max),
              "sid", "$1", "server_id", "(.*)"
            ))

        - record: ovn_member_connected
          expr: |
            max without (member) (
              member:cozystack_ovn_identity:max
              * ignoring (cid, sid, ip) group_left ()
              min without (instance, pod, node, pod_template_hash) (
                (cozystack_ovn_member_disconnected + cozystack_ovn_member_not_in_cluster) == bool 0
              )
            )

        - record: ovn_member_last_msg_ms
          expr: |
            1000 * max without (member, ip) (
              member:cozystack_ovn_identity:max
              * ignoring (cid, sid, ip) group_left ()
              max without (instance, pod, node, pod_template_hash, server_id) (
                cozystack_ovn_member_last_message_age_seconds
                and ignoring (server_id) cozystack_ovn_member_is_leader == 0
              )
            )

        - record: ovn_member_index_gap
          expr: |
            max without (member, ip) (
              member:cozystack_ovn_identity:max
              * ignoring (cid, sid, ip) group_left ()
              max without (instance, pod, node, pod_template_hash) (cozystack_ovn_member_lag_entries)
            )

        - record: ovn_member_missing_reporter
          expr: sid:cozystack_ovn_listed:max unless ignoring (member, ip) member:cozystack_ovn_identity:max

        - record: ovn_consensus_suspect_stale
          expr: |
            sid:cozystack_ovn_listed:max
            and ignoring (cid)
            max without (instance, pod, node, pod_template_hash, server_id, address) (
              label_replace(cozystack_ovn_server_stale, "sid", "$1", "server_id", "(.*)")
            ) == 1

        - record: ovn_cluster_all_agree
          expr: |
            max without (sid) (sid:cozystack_ovn_listed:max)
            * ignoring (cid) group_left ()
            (max without (instance, pod, node, pod_template_hash, aspect) (
              cozystack_ovn_divergence{aspect=~"cluster_id|membership"}
            ) == bool 0)

        # With every member down there is no cid to give, but the 0 must still show.
        - record: ovn_cluster_quorum
          expr: |
            max without (sid) (sid:cozystack_ovn_listed:max)
            * ignoring (cid) group_left ()
            min without (instance, pod, node, pod_template_hash) (cozystack_ovn_has_quorum)
            or ignoring (cid)
            min without (instance, pod, node, pod_template_hash) (cozystack_ovn_has_quorum)
