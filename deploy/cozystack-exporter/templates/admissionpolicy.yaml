{{- if include "exporter.hasPolicy" . -}}
{{- $name := include "exporter.globalName" . -}}
{{- $ovn := include "exporter.admittedScripts" (dict "root" . "own" (include "exporter.script" .) "pattern" "^cozystack-exporter/.*scripts$") -}}
{{- $linstor := include "exporter.admittedScripts" (dict "root" . "own" (include "exporter.linstorScript" .) "pattern" "^cozystack-exporter/linstor$") -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "exporter.globalMetadata" . }}
  annotations:
    cozystack-exporter/scripts: {{ toJson $ovn }}
    cozystack-exporter/linstor: {{ toJson $linstor }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec]}
  matchConditions:
    - name: is-the-exporter
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ include "exporter.serviceAccount" . }}'
  variables:
    - name: place
      expression: "request.namespace + '/' + (has(object.container) ? object.container : '')"
    - name: inOVN
      expression: "{{ .Values.collectors.ovn }} && variables.place == '{{ .Values.ovn.namespace }}/ovn-central'"
    - name: inLinstor
      expression: "{{ .Values.collectors.storage }} && variables.place == '{{ .Values.storage.namespace }}/linstor-controller'"
  validations:
    - expression: variables.inOVN || variables.inLinstor
      message: cozystack-exporter may exec only in the ovn-central container, and in linstor-controller
      reason: Forbidden
    # On a terminal, control characters on stdin would be signals and not data.
    - expression: "!has(object.tty) || !object.tty"
      message: cozystack-exporter may not ask for a terminal
      reason: Forbidden
    - expression: {{ printf "(variables.inOVN ? %s : %s).exists(script, object.command == ['bash', '-c', script])" $ovn $linstor | toJson }}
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
