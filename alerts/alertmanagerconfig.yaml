# alertmanager.yaml for the Prometheus operator; a test holds the two equal.
# Create it in the exporter's namespace: the operator confines it to alerts from there.
apiVersion: monitoring.coreos.com/v1alpha1
kind: AlertmanagerConfig
metadata:
  name: cozystack-exporter
spec:
  route:
    matchers:
      - {name: service, matchType: "=", value: cozystack-exporter}
    receiver: cozystack-ticket
    groupBy: [cluster, alertname]
    groupWait: 30s
    groupInterval: 5m
    repeatInterval: 12h
    routes:
      - matchers:
          - {name: severity, matchType: "=", value: informational}
        receiver: cozystack-silent
      - matchers:
          - {name: severity, matchType: "=", value: critical}
          - {name: db, matchType: "=~", value: ".+"}
        receiver: cozystack-page
        groupBy: [cluster, db]
        repeatInterval: 1h
      - matchers:
          - {name: severity, matchType: "=", value: critical}
        receiver: cozystack-page
        repeatInterval: 1h
      - matchers:
          - {name: db, matchType: "=~", value: ".+"}
        receiver: cozystack-ticket
        groupBy: [cluster, db]
  inhibitRules:
    - sourceMatch:
        - {name: alertname, matchType: "=~", value: OVNQuorumLost|OVNSplitBrain}
      targetMatch:
        - {name: alertname, matchType: "=~", value: OVN.+}
        - {name: severity, matchType: "=", value: warning}
      equal: [cluster, db]
    - sourceMatch:
        - {name: alertname, matchType: "=~", value: OVNStorageFailed|OVNMemberDisconnected}
      targetMatch:
        - {name: alertname, matchType: "=", value: OVNFollowerLagging}
      equal: [cluster, db, member]
  receivers:
    - name: cozystack-page
    - name: cozystack-ticket
    - name: cozystack-silent
