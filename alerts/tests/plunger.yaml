rule_files: [plunger.rules.yaml]
tests:
  - name: A leader, a lagging follower and a stale server in nb; everything down in sb
    interval: 1m
    input_series:
      - {values: 1x2, series: 'cozystack_ovn_member_info{instance="a", db="nb", member="m1", node="n1", cluster_id="c", server_id="aaaa", address="ssl:[192.0.2.1]:6643"}'}
      - {values: 1x2, series: 'cozystack_ovn_member_info{instance="b", db="nb", member="m1", node="n1", cluster_id="c", server_id="aaaa", address="ssl:[192.0.2.1]:6643"}'}
      - {values: 1x2, series: 'cozystack_ovn_member_info{instance="a", db="nb", member="m2", node="n2", cluster_id="c", server_id="bbbb", address="tcp:[2001:db8::2]:6643"}'}
      - {values: 1x2, series: 'cozystack_ovn_member_view{instance="a", db="nb", member="m1", server_id="aaaa", address="1"}'}
      - {values: 1x2, series: 'cozystack_ovn_member_view{instance="a", db="nb", member="m1", server_id="bbbb", address="2"}'}
      - {values: 1x2, series: 'cozystack_ovn_member_view{instance="a", db="nb", member="m1", server_id="dead", address="2"}'}
      - {values: 1x2, series: 'cozystack_ovn_member_view{instance="a", db="nb", member="m2", server_id="dead", address="2"}'}
      - {values: 0x2, series: 'cozystack_ovn_server_stale{instance="a", db="nb", server_id="bbbb", address="2"}'}
      - {values: 1x2, series: 'cozystack_ovn_server_stale{instance="a", db="nb", server_id="dead", address="2"}'}
      - {values: 0x2, series: 'cozystack_ovn_member_disconnected{instance="a", db="nb", member="m1"}'}
      - {values: 1x2, series: 'cozystack_ovn_member_disconnected{instance="a", db="nb", member="m2"}'}
      - {values: 0x2, series: 'cozystack_ovn_member_not_in_cluster{instance="a", db="nb", member="m1"}'}
      - {values: 0x2, series: 'cozystack_ovn_member_not_in_cluster{instance="a", db="nb", member="m2"}'}
      - {values: 1x2, series: 'cozystack_ovn_member_is_leader{instance="a", db="nb", member="m1"}'}
      - {values: 0x2, series: 'cozystack_ovn_member_is_leader{instance="a", db="nb", member="m2"}'}
      - {values: 9x2, series: 'cozystack_ovn_member_last_message_age_seconds{instance="a", db="nb", member="m1", server_id="dead"}'}
      - {values: 2x2, series: 'cozystack_ovn_member_last_message_age_seconds{instance="a", db="nb", member="m2", server_id="aaaa"}'}
      - {values: 7x2, series: 'cozystack_ovn_member_lag_entries{instance="a", db="nb", member="m2"}'}
      - {values: 1x2, series: 'cozystack_ovn_divergence{instance="a", db="nb", aspect="membership"}'}
      - {values: 1x2, series: 'cozystack_ovn_has_quorum{instance="a", db="nb"}'}
      - {values: 0x2, series: 'cozystack_ovn_has_quorum{instance="a", db="sb"}'}
    promql_expr_test:
      - expr: '{__name__=~"ovn_.*"}'
        eval_time: 2m
        exp_samples:
          - {value: 1, labels: 'ovn_member_connected{db="nb", cid="c", sid="aaaa", ip="192.0.2.1"}'}
          - {value: 0, labels: 'ovn_member_connected{db="nb", cid="c", sid="bbbb", ip="2001:db8::2"}'}
          - {value: 2000, labels: 'ovn_member_last_msg_ms{db="nb", cid="c", sid="bbbb"}'}
          - {value: 7, labels: 'ovn_member_index_gap{db="nb", cid="c", sid="bbbb"}'}
          - {value: 1, labels: 'ovn_member_missing_reporter{db="nb", cid="c", sid="dead"}'}
          - {value: 1, labels: 'ovn_consensus_suspect_stale{db="nb", cid="c", sid="dead"}'}
          - {value: 0, labels: 'ovn_cluster_all_agree{db="nb", cid="c"}'}
          - {value: 1, labels: 'ovn_cluster_quorum{db="nb", cid="c"}'}
          - {value: 0, labels: 'ovn_cluster_quorum{db="sb"}'}
