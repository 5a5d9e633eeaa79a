{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "exporter.metadata" (dict "root" .) }}
spec:
  podSelector:
    matchLabels:
      {{- include "exporter.selector" . | nindent 6 }}
  # Egress stays open: a NetworkPolicy cannot name the API server.
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {protocol: TCP, port: {{ .Values.web.port }}}
      from:
        {{- default (list (dict "podSelector" (dict))) .Values.networkPolicy.from | toYaml | nindent 8 }}
{{- end }}
