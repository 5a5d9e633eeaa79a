# One or two faults for each collector that reads objects.
apiVersion: v1
kind: List
items:
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {namespace: cozy-cert-manager, name: cert-manager, labels: {cozystack.io/package: cozystack.cert-manager}}
  status:
    conditions:
    - {type: Ready, status: Unknown, reason: Progressing, lastTransitionTime: "2026-03-01T11:59:00Z"}
    - {type: Released, status: "False", message: "timeout waiting for: [Deployment/cozy-cert-manager/webhook status: 'InProgress']"}
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {namespace: cozy-cert-manager, name: issuers}
  spec: {dependsOn: [{name: cert-manager}]}
  status:
    conditions:
    - {type: Ready, status: "False", reason: DependencyNotReady, message: "dependency 'cozy-cert-manager/cert-manager' is not ready"}
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {namespace: tenant-shop, name: redis-cache, labels: {apps.cozystack.io/application.kind: Redis}}
  spec: {upgrade: {force: true, serverSideApply: enabled}}
  status:
    conditions:
    - {type: Ready, status: Unknown, message: "Running 'install' action with timeout of 5m0s", lastTransitionTime: "2026-03-01T12:00:00Z"}
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {namespace: tenant-shop, name: paused}
  spec: {suspend: true}
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {namespace: tenant-root, name: tenant-shop, labels: {apps.cozystack.io/application.kind: Tenant}}
  spec: {valuesFrom: [{kind: Secret, name: cozystack-values}]}
  status:
    conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}]
    history: [{version: 1, status: deployed, configDigest: "sha256:00"}]
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {namespace: tenant-root, name: tenant-paused, labels: {apps.cozystack.io/application.kind: Tenant}}
  spec: {suspend: true}
  status: {conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Secret
  metadata: {namespace: tenant-root, name: cozystack-values, creationTimestamp: "2026-01-01T00:00:00Z"}
  data: {values.yaml: X2NsdXN0ZXI6IHt9Cg==}
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {namespace: tenant-shop, name: kubernetes-prod, labels: {apps.cozystack.io/application.kind: Kubernetes}}
  spec: {values: {nodeGroups: {web: 1}}}
  status: {conditions: [{type: Ready, status: "True"}]}
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  metadata: {namespace: tenant-shop, name: kubernetes-prod-web, annotations: {meta.helm.sh/release-name: kubernetes-prod}}
  spec: {clusterName: kubernetes-prod}
- apiVersion: v1
  kind: ConfigMap
  metadata: {namespace: cozy-system, name: cozystack-version}
  data: {version: "54"}
- apiVersion: v1
  kind: Pod
  metadata: {namespace: cozy-cert-manager, name: webhook-68f45747f-4gw4k}
  status: {phase: Pending, containerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]}
- apiVersion: kubeovn.io/v1
  kind: Subnet
  metadata: {name: ovn-default}
  spec: {cidrBlock: 10.244.0.0/24}
  status: {v4usingIPs: 253, v4availableIPs: 0}
- apiVersion: cozystack.io/v1alpha1
  kind: WorkloadMonitor
  metadata: {namespace: tenant-shop, name: postgres-db}
  status: {operational: false}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: cozy-system, name: cozystack-operator}
  spec: {template: {spec: {containers: [{image: "cozystack-operator:v1.6.2"}]}}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: cozy-system, name: cozystack-api}
  spec: {template: {spec: {containers: [{image: "cozystack-api:v1.6.2"}]}}}
