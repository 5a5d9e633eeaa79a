{{- if include "exporter.hasPolicy" . -}}
{{- $name := include "exporter.globalName" . -}}
{{- $scripts := include "exporter.admittedScripts" . | fromJsonArray -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "exporter.globalMetadata" . }}
  annotations:
    cozystack-exporter/scripts: {{ toJson $scripts | toJson }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec]}
  matchConditions:
    - name: is-the-exporter
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ include "exporter.serviceAccount" . }}'
  validations:
    - expression: request.namespace == '{{ .Values.ovn.namespace }}' && has(object.container) && object.container == 'ovn-central'
      message: cozystack-exporter may exec only in the ovn-central container
      reason: Forbidden
    # On a terminal, control characters on stdin would be signals and not data.
    - expression: "!has(object.tty) || !object.tty"
      message: cozystack-exporter may not ask for a terminal
      reason: Forbidden
    - expression: {{ printf "%s.exists(script, object.command == ['bash', '-c', script])" (toJson $scripts) | toJson }}
      message: cozystack-exporter may exec only its probe script; chart and image must be of one release
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "exporter.globalMetadata" . }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
