{{- $on := .Values.collectors -}}
{{- $network := include "exporter.hasNetwork" . -}}
{{- if .Values.rbac.create -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "exporter.globalMetadata" . }}
rules:
  {{- if or $on.ovn $on.workloads $on.storage }}
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  {{- end }}
  {{- if or $network $on.flux $on.workloads $on.storage }}
  - {apiGroups: [""], resources: [pods], verbs: [list{{ if or $network $on.workloads $on.storage }}, watch{{ end }}]}
  {{- end }}
  {{- if $network }}
  - {apiGroups: [kubeovn.io], resources: [subnets], verbs: [list, watch]}
  {{- end }}
  {{- if or $on.tenants $on.migration $on.flux $on.workloads $on.platform }}
  - {apiGroups: [helm.toolkit.fluxcd.io], resources: [helmreleases], verbs: [list, watch]}
  {{- end }}
  {{- if $on.tenants }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [cozystack-values], verbs: [list, watch]}
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cozy-tenant-configuration-hash, cozy-system-configuration-hash, cozystack, cozystack-branding, cozystack-scheduling]
    verbs: [list, watch]
  {{- end }}
  {{- if or $on.migration $on.flux }}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [cozystack-version], verbs: [list, watch]}
  {{- end }}
  {{- if $on.migration }}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [cozystack-migration-{{ sub .Values.migration.nodeGroupsVersion 1 }}-unadopted], verbs: [list, watch]}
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
  {{- end }}
  {{- if or $on.migration $on.workloads $on.platform }}
  - {apiGroups: [cozystack.io], resources: [workloadmonitors], verbs: [list, watch]}
  {{- end }}
  {{- if $on.flux }}
  - {apiGroups: [apps.foundationdb.org], resources: [foundationdbclusters], verbs: [list, watch]}
  - {apiGroups: [source.toolkit.fluxcd.io], resources: [ocirepositories, gitrepositories, helmrepositories, helmcharts, buckets, externalartifacts], verbs: [list, watch]}
  - {apiGroups: [cozystack.io], resources: [packages, packagesources], verbs: [list, watch]}
  - {apiGroups: [""], resources: [namespaces], resourceNames: [tenant-root], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list]}
  {{- end }}
  {{- if $on.workloads }}
  - {apiGroups: [""], resources: [namespaces, services, persistentvolumes, persistentvolumeclaims], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list, watch]}
  - {apiGroups: [cluster.x-k8s.io], resources: [machinedeployments, machines], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], resourceNames: [kubernetes], verbs: [list, watch]}
  - {apiGroups: [kubevirt.io], resources: [virtualmachineinstances, kubevirts], verbs: [list, watch]}
  - {apiGroups: [postgresql.cnpg.io], resources: [clusters], verbs: [list, watch]}
  {{- end }}
  {{- if $on.storage }}
  - {apiGroups: [""], resources: [persistentvolumes, persistentvolumeclaims], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch]}
  {{- end }}
  {{- if or $on.workloads $on.platform }}
  - {apiGroups: [kubevirt.io], resources: [virtualmachines], verbs: [list, watch]}
  {{- end }}
  {{- if $on.platform }}
  - {apiGroups: [cozystack.io], resources: [cozystacks], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments, daemonsets], verbs: [list, watch]}
  - {apiGroups: [apps.cozystack.io], resources: {{ toJson .Values.platform.appResources }}, verbs: [list]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "exporter.globalMetadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "exporter.globalName" . }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "exporter.serviceAccount" . }}, namespace: {{ .Release.Namespace }}}
{{- end }}
