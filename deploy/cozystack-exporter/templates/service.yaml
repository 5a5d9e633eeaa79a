apiVersion: v1
kind: Service
{{ include "exporter.metadata" (dict "root" . "annotations" .Values.service.annotations) }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "exporter.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.web.port }}, targetPort: http}
