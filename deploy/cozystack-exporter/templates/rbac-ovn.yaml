{{- if and .Values.rbac.create .Values.collectors.ovn -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "exporter.globalMetadata" . }}
  namespace: {{ .Values.ovn.namespace }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets{{ if include "exporter.hasNetwork" . }}, daemonsets{{ end }}], verbs: [list, watch]}
  # WebSocket needs get, and from Kubernetes 1.35 create too; SPDY needs create.
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "exporter.globalMetadata" . }}
  namespace: {{ .Values.ovn.namespace }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "exporter.globalName" . }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "exporter.serviceAccount" . }}, namespace: {{ .Release.Namespace }}}
{{- end }}
