image:
  # No image is published: build and push one (docs/install.md).
  repository: cozystack-exporter
  # Defaults to the chart's appVersion. A digest wins over the tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
fullnameOverride: ""

# Each collector brings its own RBAC rules. One with nothing to watch is quietly absent.
collectors:
  ovn: true
  # It looks inside ovn-central too, and is on only together with ovn.
  network: true
  tenants: true
  migration: true
  flux: true
  workloads: true
  # Its right to exec comes only together with the admission policy.
  storage: true
  platform: true

ovn:
  # kube-system for plain Kube-OVN. It must exist, as it gets the Role for exec.
  namespace: cozy-kubeovn
  selector: app=ovn-central
  interval: 5s
  timeout: 3s
storage:
  # It need not exist.
  namespace: cozy-linstor
migration:
  nodeGroupsVersion: 57
platform:
  # The resources of apps.cozystack.io to probe. RBAC has no wildcard, so add new kinds here.
  appResources: [
    bootboxes, buckets, clickhouses, computeplanes, etcds, externaldns, foundationdbs, harbors, httpcaches, infos,
    ingresses, kafkas, kuberneteses, kubernetesnodeses, mariadbs, mongodbs, monitorings, natses, openbaos,
    opensearches, postgreses, qdrants, rabbitmqs, redises, seaweedfses, tcpbalancers, tenants,
    virtualprivateclouds, vmdisks, vminstances, vpns]
log:
  level: info
  format: logfmt

# Findings that you know about, as the entries of a file of accepted findings (docs/usage.md).
# They leave the status page's verdict; of the metrics, only cozystack_node_ok_to_stop heeds them.
accept: []

web:
  port: 19642
  # A Secret with the key web-config.yaml, for TLS and basic auth (docs/security.md). It is mounted at /etc/web.
  configSecret: ""
# Where alerts and the status page link to, as <url>/<Alert>.md. Defaults to the exporter's own copy.
runbookBaseURL: ""

rbac:
  create: true
serviceAccount:
  create: true
  name: ""
  annotations: {}
# Lets the service account exec only the probe scripts. Before Kubernetes 1.30, the chart installs only if this is off.
admissionPolicy:
  enabled: true

replicas: 1
# Both apply with more than one replica. Empty constraints spread the replicas over nodes.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
topologySpreadConstraints: []
# Keeps the exporter reachable when the CNI is what broke. Needs a namespace with privileged pod security.
hostNetwork: false

probes:
  # Probe the port, not the routes. Implied by web.configSecret, as basic auth covers every path.
  tcp: false
  liveness: {periodSeconds: 20, timeoutSeconds: 5, failureThreshold: 3}
  readiness: {periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 3}

# Enough for 30,000 pods and 10,000 HelmReleases: see docs/performance.md.
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 256Mi}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65534
  runAsGroup: 65534
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podAnnotations: {}
podLabels: {}
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

service:
  type: ClusterIP
  annotations: {}

serviceMonitor:
  enabled: false
  # kube-prometheus-stack selects by {release: <its release name>}; the same goes for prometheusRule.
  labels: {}
  interval: 30s
  scheme: http
  tlsConfig: {}
  basicAuth: {}
  relabelings: []
  metricRelabelings: []

prometheusRule:
  enabled: false
  labels: {}
  # Also record the series of kubeovn-plunger (docs/kubeovn-plunger.md).
  plungerCompatibility: false

alertmanagerConfig:
  enabled: false
  labels: {}
  # The integrations of the two receivers, such as {webhookConfigs: [...]}.
  page: {}
  ticket: {}

networkPolicy:
  enabled: false
  # The peers that may connect to web.port. Empty admits only the pods of the release's own namespace.
  from: []

dashboards:
  # Defaults to the release's namespace.
  namespace: ""
  configMap:
    enabled: false
    labels: {grafana_dashboard: "1"}
    annotations: {}
  grafanaDashboard:
    enabled: false
    folder: cozystack
    instanceSelector:
      matchLabels: {dashboards: grafana}
