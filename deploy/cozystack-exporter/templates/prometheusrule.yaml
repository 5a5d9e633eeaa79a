{{- if .Values.prometheusRule.enabled }}
{{- $own := printf "%s://%s.%s.svc:%v/runbooks" .Values.serviceMonitor.scheme (include "exporter.fullname" .) .Release.Namespace .Values.web.port }}
{{- $runbooks := default $own .Values.runbookBaseURL | trimSuffix "/" }}
{{- $wanted := merge (dict "exporter" true "plunger" .Values.prometheusRule.plungerCompatibility) .Values.collectors }}
{{- $_ := set $wanted "network" (include "exporter.hasNetwork" .) }}
{{- range $name, $enabled := $wanted }}
{{- if $enabled }}
{{- $rule := $.Files.Get (printf "files/alerts/%s.rules.yaml" $name) | replace "RUNBOOK_BASE_URL" $runbooks | fromYaml }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "exporter.metadata" (dict "root" $ "suffix" $name "labels" $.Values.prometheusRule.labels) }}
spec:
  {{- required (printf "cannot read the %s rules" $name) $rule.spec | toYaml | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
