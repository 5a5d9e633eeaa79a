# For a Cozystack cluster. Its VictoriaMetrics operator converts ServiceMonitors
# and PrometheusRules, and its Alertmanager already sends everything to Alerta.
replicas: 2
serviceMonitor:
  enabled: true
prometheusRule:
  enabled: true
dashboards:
  # Grafana's own namespace: an import across namespaces would reach every tenant's Grafana.
  namespace: tenant-root
  grafanaDashboard:
    enabled: true

# The page and the report name every tenant's troubles. kubectl port-forward is not affected.
networkPolicy:
  enabled: true
  from:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: cozy-monitoring}
