{{- if include "exporter.hasPolicy" . -}}
{{- $name := include "exporter.globalName" . -}}
{{- /* The pods of the release before stay admitted: an upgrade replaces them only after the policy, or never if it pins the image. */ -}}
{{- $installed := lookup "admissionregistration.k8s.io/v1" "ValidatingAdmissionPolicy" "" $name -}}
{{- $earlier := dig "metadata" "annotations" "cozystack-exporter/scripts" "[]" $installed | fromJsonArray -}}
{{- $earlierNetwork := dig "metadata" "annotations" "cozystack-exporter/network-scripts" "[]" $installed | fromJsonArray -}}
{{- $networkScripts := list -}}
{{- if include "exporter.hasNetwork" . }}{{ $networkScripts = prepend $earlierNetwork (include "exporter.networkScript" .) | uniq | chunk 2 | first }}{{ end -}}
{{- $scripts := prepend $earlier (include "exporter.script" .) | uniq | chunk 2 | first -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "exporter.globalMetadata" . }}
  annotations:
    cozystack-exporter/scripts: {{ toJson $scripts | toJson }}
    cozystack-exporter/network-scripts: {{ toJson $networkScripts | toJson }}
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
    - expression: {{ printf "%s.exists(script, object.command == ['bash', '-c', script])" (concat $scripts $networkScripts | toJson) | toJson }}
      message: cozystack-exporter may exec only its probe scripts; chart and image must be of one release
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "exporter.globalMetadata" . }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
