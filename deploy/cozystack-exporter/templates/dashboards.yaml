{{- $values := .Values.dashboards }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
{{- $meta := dict "root" $ "suffix" (base $path | trimSuffix ".json") "namespace" $values.namespace }}
{{- if $values.configMap.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "exporter.metadata" (merge (pick $values.configMap "labels" "annotations") $meta) }}
data:
  cozystack-{{ base $path }}: |
    {{- $.Files.Get $path | nindent 4 }}
{{- end }}
{{- if $values.grafanaDashboard.enabled }}
---
apiVersion: grafana.integreatly.org/v1beta1
kind: GrafanaDashboard
{{ include "exporter.metadata" $meta }}
spec:
  {{- omit $values.grafanaDashboard "enabled" | toYaml | nindent 2 }}
  json: |
    {{- $.Files.Get $path | nindent 4 }}
{{- end }}
{{- end }}
