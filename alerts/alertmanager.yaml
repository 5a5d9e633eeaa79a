# Routes and inhibitions as a plain Alertmanager configuration. Give the first
# two receivers your own integrations. If a label other than "cluster" tells your
# clusters apart, add it to each group_by and equal.
route:
  receiver: cozystack-ticket
  group_by: [cluster, alertname]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    - matchers: ['service="cozystack-exporter"', 'severity="informational"']
      receiver: cozystack-silent
    # One notification for each database, however many alerts its fault raises.
    - matchers: ['service="cozystack-exporter"', 'severity="critical"', 'db=~".+"']
      receiver: cozystack-page
      group_by: [cluster, db]
      repeat_interval: 1h
    - matchers: ['service="cozystack-exporter"', 'severity="critical"']
      receiver: cozystack-page
      repeat_interval: 1h
    - matchers: ['service="cozystack-exporter"', 'db=~".+"']
      receiver: cozystack-ticket
      group_by: [cluster, db]

inhibit_rules:
  # These two explain every warning about their database.
  - source_matchers: ['alertname=~"OVNQuorumLost|OVNSplitBrain"']
    target_matchers: ['alertname=~"OVN.+"', 'severity="warning"']
    equal: [cluster, db]
  # A member that has stopped or is cut off falls behind as well.
  - source_matchers: ['alertname=~"OVNStorageFailed|OVNMemberDisconnected"']
    target_matchers: ['alertname="OVNFollowerLagging"']
    equal: [cluster, db, member]

receivers:
  - name: cozystack-page
  - name: cozystack-ticket
  - name: cozystack-silent
