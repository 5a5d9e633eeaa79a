{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "exporter.metadata" (dict "root" . "labels" .Values.serviceMonitor.labels) }}
spec:
  # CozystackExporterDown finds the exporter by this job name.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "exporter.selector" . | nindent 6 }}
  endpoints:
    - port: http
      {{- range $field, $value := omit .Values.serviceMonitor "enabled" "labels" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
{{- end }}
