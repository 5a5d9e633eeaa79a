{{- /*
An unguarded exec in LINSTOR's namespace is root on every node, so the right never comes without the policy.
A Role needs its namespace. Where that does not exist yet, or Helm cannot look, only the policy confines the right to it.
*/ -}}
{{- if and .Values.rbac.create .Values.collectors.storage (include "exporter.hasPolicy" .) -}}
{{- $namespace := dig "metadata" "name" "" (lookup "v1" "Namespace" "" .Values.storage.namespace) -}}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) -}}
{{- $name := printf "%s-storage" (include "exporter.globalName" .) -}}
{{- $metadata := dict "name" $name "labels" (include "exporter.labels" . | fromYaml) -}}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "exporter.serviceAccount" . }}, namespace: {{ .Release.Namespace }}}
{{- end }}
