{{- with .Values.accept -}}
apiVersion: v1
kind: ConfigMap
{{ include "exporter.metadata" (dict "root" $ "suffix" "accept") }}
data:
  accept.yaml: |
    {{- dict "version" 1 "accept" . | toYaml | nindent 4 }}
{{- end }}
