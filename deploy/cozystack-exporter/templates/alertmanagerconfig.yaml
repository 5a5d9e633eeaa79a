{{- if .Values.alertmanagerConfig.enabled -}}
{{- $spec := (.Files.Get "files/alerts/alertmanagerconfig.yaml" | fromYaml).spec -}}
{{- range $receiver := $spec.receivers }}
{{- $_ := merge $receiver (get $.Values.alertmanagerConfig (trimPrefix "cozystack-" $receiver.name) | default dict) }}
{{- end -}}
apiVersion: monitoring.coreos.com/v1alpha1
kind: AlertmanagerConfig
{{ include "exporter.metadata" (dict "root" . "labels" .Values.alertmanagerConfig.labels) }}
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
