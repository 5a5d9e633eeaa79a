# Rendered from the chart by "make generate". Set the image before you apply it.
apiVersion: v1
kind: Namespace
metadata:
  name: cozystack-exporter
  labels: {pod-security.kubernetes.io/enforce: restricted, cozystack.io/system: "true"}
---
# Source: cozystack-exporter/templates/serviceaccount.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cozystack-exporter
  namespace: cozystack-exporter
  labels:
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/instance: "cozystack-exporter"
    app.kubernetes.io/version: "0.3.0"
---
# Source: cozystack-exporter/templates/rbac-cluster.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cozystack-exporter
  labels:
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/instance: "cozystack-exporter"
    app.kubernetes.io/version: "0.3.0"
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [kubeovn.io], resources: [subnets], verbs: [list, watch]}
  - {apiGroups: [helm.toolkit.fluxcd.io], resources: [helmreleases], verbs: [list, watch]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [cozystack-values], verbs: [list, watch]}
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cozy-tenant-configuration-hash, cozy-system-configuration-hash, cozystack, cozystack-branding, cozystack-scheduling]
    verbs: [list, watch]
  - {apiGroups: [""], resources: [configmaps], resourceNames: [cozystack-version], verbs: [list, watch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [cozystack-migration-56-unadopted], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [jobs], resourceNames: [cozystack-migration-hook], verbs: [list, watch]}
  - {apiGroups: [cluster.x-k8s.io], resources: [machinedeployments, machinehealthchecks], verbs: [list, watch]}
  - {apiGroups: [infrastructure.cluster.x-k8s.io], resources: [kubevirtmachinetemplates], verbs: [list, watch]}
  - {apiGroups: [controlplane.cluster.x-k8s.io], resources: [kamajicontrolplanes], verbs: [list, watch]}
  - {apiGroups: [postgresql.cnpg.io], resources: [clusters], resourceNames: [seaweedfs-db], verbs: [list, watch]}
  - {apiGroups: [bootstrap.cluster.x-k8s.io], resources: [kubeadmconfigtemplates], verbs: [list, watch]}
  - {apiGroups: [etcd.aenix.io], resources: [etcdclusters], verbs: [list, watch]}
  - {apiGroups: [strategy.backups.cozystack.io], resources: [etcds], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, watch]}
  - {apiGroups: [cozystack.io], resources: [workloadmonitors], verbs: [list, watch]}
  - {apiGroups: [apps.foundationdb.org], resources: [foundationdbclusters], verbs: [list, watch]}
  - {apiGroups: [source.toolkit.fluxcd.io], resources: [ocirepositories, gitrepositories, helmrepositories, helmcharts, buckets, externalartifacts], verbs: [list, watch]}
  - {apiGroups: [cozystack.io], resources: [packages, packagesources], verbs: [list, watch]}
  - {apiGroups: [""], resources: [namespaces], resourceNames: [tenant-root], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list]}
  - {apiGroups: [""], resources: [namespaces, services, persistentvolumes, persistentvolumeclaims], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list, watch]}
  - {apiGroups: [cluster.x-k8s.io], resources: [machinedeployments, machines], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], resourceNames: [kubernetes], verbs: [list, watch]}
  - {apiGroups: [kubevirt.io], resources: [virtualmachineinstances, kubevirts], verbs: [list, watch]}
  - {apiGroups: [postgresql.cnpg.io], resources: [clusters], verbs: [list, watch]}
  - {apiGroups: [""], resources: [persistentvolumes, persistentvolumeclaims], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch]}
  - {apiGroups: [kubevirt.io], resources: [virtualmachines], verbs: [list, watch]}
  - {apiGroups: [cozystack.io], resources: [cozystacks], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments, daemonsets], verbs: [list, watch]}
  - {apiGroups: [apps.cozystack.io], resources: ["bootboxes","buckets","clickhouses","computeplanes","etcds","externaldns","foundationdbs","harbors","httpcaches","infos","ingresses","kafkas","kuberneteses","kubernetesnodeses","mariadbs","mongodbs","monitorings","natses","openbaos","opensearches","postgreses","qdrants","rabbitmqs","redises","seaweedfses","tcpbalancers","tenants","virtualprivateclouds","vmdisks","vminstances","vpns"], verbs: [list]}
---
# Source: cozystack-exporter/templates/rbac-storage.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/instance: cozystack-exporter
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/version: 0.3.0
  name: cozystack-exporter-storage
rules:
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
---
# Source: cozystack-exporter/templates/rbac-cluster.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cozystack-exporter
  labels:
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/instance: "cozystack-exporter"
    app.kubernetes.io/version: "0.3.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cozystack-exporter}
subjects:
  - {kind: ServiceAccount, name: cozystack-exporter, namespace: cozystack-exporter}
---
# Source: cozystack-exporter/templates/rbac-storage.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: cozystack-exporter
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/version: 0.3.0
  name: cozystack-exporter-storage
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cozystack-exporter-storage}
subjects:
  - {kind: ServiceAccount, name: cozystack-exporter, namespace: cozystack-exporter}
---
# Source: cozystack-exporter/templates/rbac-ovn.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cozystack-exporter
  labels:
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/instance: "cozystack-exporter"
    app.kubernetes.io/version: "0.3.0"
  namespace: cozy-kubeovn
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list, watch]}
  # WebSocket needs get, and from Kubernetes 1.35 create too; SPDY needs create.
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
---
# Source: cozystack-exporter/templates/rbac-ovn.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: cozystack-exporter
  labels:
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/instance: "cozystack-exporter"
    app.kubernetes.io/version: "0.3.0"
  namespace: cozy-kubeovn
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: cozystack-exporter}
subjects:
  - {kind: ServiceAccount, name: cozystack-exporter, namespace: cozystack-exporter}
---
# Source: cozystack-exporter/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: cozystack-exporter
  namespace: cozystack-exporter
  labels:
    app.kubernetes.io/instance: cozystack-exporter
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/version: 0.3.0
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/instance: "cozystack-exporter"
  ports:
    - {name: http, port: 19642, targetPort: http}
---
# Source: cozystack-exporter/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cozystack-exporter
  namespace: cozystack-exporter
  labels:
    app.kubernetes.io/instance: cozystack-exporter
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/version: 0.3.0
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: cozystack-exporter
      app.kubernetes.io/instance: "cozystack-exporter"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: cozystack-exporter
        app.kubernetes.io/name: cozystack-exporter
        app.kubernetes.io/version: 0.3.0
      annotations:
        checksum/accept: 4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945
        checksum/probe-script: bdaf6f526e723d66a8b3e3179c3475b62ae254dc0399c94d65623e885fd46fa6
    spec:
      serviceAccountName: cozystack-exporter
      securityContext:
        runAsGroup: 65534
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: exporter
          image: "cozystack-exporter:0.3.0"
          imagePullPolicy: IfNotPresent
          args:
            - --collector.flux
            - --collector.migration
            - --collector.network
            - --collector.ovn
            - --collector.platform
            - --collector.storage
            - --collector.tenants
            - --collector.workloads
            - "--ovn.interval=5s"
            - "--ovn.namespace=cozy-kubeovn"
            - "--ovn.selector=app=ovn-central"
            - "--ovn.timeout=3s"
            - "--storage.namespace=cozy-linstor"
            - --migration.nodegroups-version=57
            - --log.level=info
            - --log.format=logfmt
            - --web.listen-address=:19642
          env:
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef:
                  resource: limits.memory
          ports:
            - {name: http, containerPort: 19642}
          livenessProbe:
            httpGet: {port: http, path: /-/healthy}
            failureThreshold: 3
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {port: http, path: /-/ready}
            failureThreshold: 3
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
---
# Source: cozystack-exporter/templates/admissionpolicy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: cozystack-exporter
  labels:
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/instance: "cozystack-exporter"
    app.kubernetes.io/version: "0.3.0"
  annotations:
    cozystack-exporter/scripts: "[\"run=${OVN_RUNDIR:-/var/run/ovn}\\nnorthd() { ovn-appctl -T \\\"$seconds\\\" -t ovn-northd \\\"$1\\\"; }\\nserver() { ovn-appctl -T \\\"$seconds\\\" -t \\\"$run/ovn${target}_db.ctl\\\" \\\"$1\\\" \\\"$schema\\\"; }\\nselect_rows() {\\n  ovsdb-client --timeout=\\\"$seconds\\\" query \\\"unix:$run/ovn${target}_db.sock\\\" \\\\\\n    \\\"[\\\\\\\"$1\\\\\\\",{\\\\\\\"op\\\\\\\":\\\\\\\"select\\\\\\\",\\\\\\\"table\\\\\\\":\\\\\\\"$2\\\\\\\",\\\\\\\"where\\\\\\\":[$3],\\\\\\\"columns\\\\\\\":[$4]}]\\\"\\n}\\necho \\\"@@ ready 0\\\"\\nwhile read -r -t 60 -n 100 serial seconds target query; do\\n  case $serial in '' | *[!0-9]*) exit 64 ;; esac\\n  case $seconds in [1-9] | [1-9][0-9]) ;; *) exit 64 ;; esac\\n  case $target in\\n    nb) schema=OVN_Northbound ;;\\n    sb) schema=OVN_Southbound ;;\\n    northd) ;;\\n    *) exit 64 ;;\\n  esac\\n  case $target/$query in\\n    [ns]b/status) server cluster/status ;;\\n    [ns]b/storage) server ovsdb-server/get-db-storage-status ;;\\n    northd/status) northd status ;;\\n    northd/nb) northd nb-connection-status ;;\\n    northd/sb) northd sb-connection-status ;;\\n    [ns]b/member) select_rows _Server Database \\\"[\\\\\\\"name\\\\\\\",\\\\\\\"==\\\\\\\",\\\\\\\"$schema\\\\\\\"]\\\" '\\\"connected\\\",\\\"leader\\\",\\\"cid\\\"' ;;\\n    nb/unseen) select_rows \\\"$schema\\\" Logical_Switch_Port '[\\\"up\\\",\\\"==\\\",[\\\"set\\\",[]]]' '\\\"name\\\"' ;;\\n    nb/ports) select_rows \\\"$schema\\\" Logical_Switch_Port '' '\\\"name\\\"' ;;\\n    sb/bindings) select_rows \\\"$schema\\\" Port_Binding '' '\\\"logical_port\\\"' ;;\\n    sb/chassis) select_rows \\\"$schema\\\" Chassis '' '\\\"name\\\",\\\"hostname\\\",\\\"external_ids\\\"' ;;\\n    *) exit 64 ;;\\n  esac \\u003c/dev/null 2\\u003e\\u00261\\n  echo \\\"@@ $serial $?\\\"\\ndone\\n\"]"
    cozystack-exporter/linstor: "[\"quorum='props: (.props // {} | {\\\"DrbdOptions/Resource/quorum\\\"})'\\nreplica='{name, node_name, flags, state, create_timestamp,\\n  effective_props: (.effective_props // {} | {\\\"DrbdOptions/SkipDisk\\\"}),\\n  layer_object: (.layer_object | {type, drbd: (.drbd | {connections, promotion_score, flags})}),\\n  volumes: (.volumes // [] | map({storage_pool_name, state}))}'\\nlist() { timeout -k 1 \\\"$seconds\\\" linstor -m --output-version v1 --timeout \\\"$seconds\\\" \\\"$noun\\\" list; }\\nonly() {\\n  list | jq -c \\\"if (.[0] | type) == \\\\\\\"array\\\\\\\" then map(map($1)) else map({ret_code}) end\\\"\\n  set -- \\\"${PIPESTATUS[@]}\\\"\\n  case $1 in 0 | 141) return \\\"$2\\\" ;; *) return \\\"$1\\\" ;; esac\\n}\\necho \\\"@@ ready 0\\\"\\nwhile read -r -t 150 -n 100 serial seconds noun; do\\n  case $serial in '' | *[!0-9]*) exit 64 ;; esac\\n  case $seconds in [1-9] | [1-9][0-9]) ;; *) exit 64 ;; esac\\n  case $noun in\\n    node | storage-pool) list ;;\\n    resource) only \\\"$replica\\\" ;;\\n    resource-definition) only \\\"{name, resource_group_name, flags, $quorum}\\\" ;;\\n    resource-group) only \\\"{name, select_filter: (.select_filter | {place_count}), $quorum}\\\" ;;\\n    *) exit 64 ;;\\n  esac \\u003c/dev/null 2\\u003e/dev/null\\n  echo \\\"@@ $serial $?\\\"\\ndone\\n\"]"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec]}
  matchConditions:
    - name: is-the-exporter
      expression: request.userInfo.username == 'system:serviceaccount:cozystack-exporter:cozystack-exporter'
  variables:
    - name: place
      expression: "request.namespace + '/' + (has(object.container) ? object.container : '')"
    - name: inOVN
      expression: "true && variables.place == 'cozy-kubeovn/ovn-central'"
    - name: inLinstor
      expression: "true && variables.place == 'cozy-linstor/linstor-controller'"
  validations:
    - expression: variables.inOVN || variables.inLinstor
      message: cozystack-exporter may exec only in the ovn-central container, and in linstor-controller
      reason: Forbidden
    # On a terminal, control characters on stdin would be signals and not data.
    - expression: "!has(object.tty) || !object.tty"
      message: cozystack-exporter may not ask for a terminal
      reason: Forbidden
    - expression: "(variables.inOVN ? [\"run=${OVN_RUNDIR:-/var/run/ovn}\\nnorthd() { ovn-appctl -T \\\"$seconds\\\" -t ovn-northd \\\"$1\\\"; }\\nserver() { ovn-appctl -T \\\"$seconds\\\" -t \\\"$run/ovn${target}_db.ctl\\\" \\\"$1\\\" \\\"$schema\\\"; }\\nselect_rows() {\\n  ovsdb-client --timeout=\\\"$seconds\\\" query \\\"unix:$run/ovn${target}_db.sock\\\" \\\\\\n    \\\"[\\\\\\\"$1\\\\\\\",{\\\\\\\"op\\\\\\\":\\\\\\\"select\\\\\\\",\\\\\\\"table\\\\\\\":\\\\\\\"$2\\\\\\\",\\\\\\\"where\\\\\\\":[$3],\\\\\\\"columns\\\\\\\":[$4]}]\\\"\\n}\\necho \\\"@@ ready 0\\\"\\nwhile read -r -t 60 -n 100 serial seconds target query; do\\n  case $serial in '' | *[!0-9]*) exit 64 ;; esac\\n  case $seconds in [1-9] | [1-9][0-9]) ;; *) exit 64 ;; esac\\n  case $target in\\n    nb) schema=OVN_Northbound ;;\\n    sb) schema=OVN_Southbound ;;\\n    northd) ;;\\n    *) exit 64 ;;\\n  esac\\n  case $target/$query in\\n    [ns]b/status) server cluster/status ;;\\n    [ns]b/storage) server ovsdb-server/get-db-storage-status ;;\\n    northd/status) northd status ;;\\n    northd/nb) northd nb-connection-status ;;\\n    northd/sb) northd sb-connection-status ;;\\n    [ns]b/member) select_rows _Server Database \\\"[\\\\\\\"name\\\\\\\",\\\\\\\"==\\\\\\\",\\\\\\\"$schema\\\\\\\"]\\\" '\\\"connected\\\",\\\"leader\\\",\\\"cid\\\"' ;;\\n    nb/unseen) select_rows \\\"$schema\\\" Logical_Switch_Port '[\\\"up\\\",\\\"==\\\",[\\\"set\\\",[]]]' '\\\"name\\\"' ;;\\n    nb/ports) select_rows \\\"$schema\\\" Logical_Switch_Port '' '\\\"name\\\"' ;;\\n    sb/bindings) select_rows \\\"$schema\\\" Port_Binding '' '\\\"logical_port\\\"' ;;\\n    sb/chassis) select_rows \\\"$schema\\\" Chassis '' '\\\"name\\\",\\\"hostname\\\",\\\"external_ids\\\"' ;;\\n    *) exit 64 ;;\\n  esac \\u003c/dev/null 2\\u003e\\u00261\\n  echo \\\"@@ $serial $?\\\"\\ndone\\n\"] : [\"quorum='props: (.props // {} | {\\\"DrbdOptions/Resource/quorum\\\"})'\\nreplica='{name, node_name, flags, state, create_timestamp,\\n  effective_props: (.effective_props // {} | {\\\"DrbdOptions/SkipDisk\\\"}),\\n  layer_object: (.layer_object | {type, drbd: (.drbd | {connections, promotion_score, flags})}),\\n  volumes: (.volumes // [] | map({storage_pool_name, state}))}'\\nlist() { timeout -k 1 \\\"$seconds\\\" linstor -m --output-version v1 --timeout \\\"$seconds\\\" \\\"$noun\\\" list; }\\nonly() {\\n  list | jq -c \\\"if (.[0] | type) == \\\\\\\"array\\\\\\\" then map(map($1)) else map({ret_code}) end\\\"\\n  set -- \\\"${PIPESTATUS[@]}\\\"\\n  case $1 in 0 | 141) return \\\"$2\\\" ;; *) return \\\"$1\\\" ;; esac\\n}\\necho \\\"@@ ready 0\\\"\\nwhile read -r -t 150 -n 100 serial seconds noun; do\\n  case $serial in '' | *[!0-9]*) exit 64 ;; esac\\n  case $seconds in [1-9] | [1-9][0-9]) ;; *) exit 64 ;; esac\\n  case $noun in\\n    node | storage-pool) list ;;\\n    resource) only \\\"$replica\\\" ;;\\n    resource-definition) only \\\"{name, resource_group_name, flags, $quorum}\\\" ;;\\n    resource-group) only \\\"{name, select_filter: (.select_filter | {place_count}), $quorum}\\\" ;;\\n    *) exit 64 ;;\\n  esac \\u003c/dev/null 2\\u003e/dev/null\\n  echo \\\"@@ $serial $?\\\"\\ndone\\n\"]).exists(script, object.command == ['bash', '-c', script])"
      message: cozystack-exporter may exec only its probe script; chart and image must be of one release
      reason: Forbidden
---
# Source: cozystack-exporter/templates/admissionpolicy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: cozystack-exporter
  labels:
    app.kubernetes.io/name: cozystack-exporter
    app.kubernetes.io/instance: "cozystack-exporter"
    app.kubernetes.io/version: "0.3.0"
spec:
  policyName: cozystack-exporter
  validationActions: [Deny]
