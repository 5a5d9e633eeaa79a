{{- define "exporter.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
{{- default $name .Values.fullnameOverride | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* For objects outside the release's namespace, which two releases of one name must not share. */}}
{{- define "exporter.globalName" -}}
{{- $name := include "exporter.fullname" . -}}
{{- ternary $name (printf "%s-%s" $name .Release.Namespace) (eq $name .Release.Namespace) -}}
{{- end -}}

{{- define "exporter.serviceAccount" -}}
{{- default (include "exporter.fullname" .) .Values.serviceAccount.name -}}
{{- end -}}

{{- define "exporter.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "exporter.labels" -}}
{{ include "exporter.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end -}}

{{/* The metadata of a namespaced object. Takes root and, optionally, suffix, namespace, labels and annotations. */}}
{{- define "exporter.metadata" -}}
metadata:
  name: {{ include "exporter.fullname" .root }}{{ with .suffix }}-{{ . }}{{ end }}
  namespace: {{ default .root.Release.Namespace .namespace }}
  labels:
    {{- merge (dict) (default dict .labels) (include "exporter.labels" .root | fromYaml) | toYaml | nindent 4 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end -}}

{{- define "exporter.globalMetadata" -}}
metadata:
  name: {{ include "exporter.globalName" . }}
  labels:
    {{- include "exporter.labels" . | nindent 4 }}
{{- end -}}

{{- define "exporter.script" -}}
{{- required "files/probe.sh is missing: it is a symbolic link into the repository" (.Files.Get "files/probe.sh") -}}
{{- end -}}

{{- define "exporter.linstorScript" -}}
{{- required "files/linstor-probe.sh is missing: it is a symbolic link into the repository" (.Files.Get "files/linstor-probe.sh") -}}
{{- end -}}

{{/* It uses the right to exec that ovn brings. */}}
{{- define "exporter.hasNetwork" -}}
{{- if and .Values.collectors.ovn .Values.collectors.network }}true{{ end -}}
{{- end -}}

{{/* "helm template" knows no kinds, so the version of Kubernetes counts too. */}}
{{- define "exporter.hasPolicy" -}}
{{- $served := or (.Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy") (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) -}}
{{- if and (or .Values.collectors.ovn .Values.collectors.storage) .Values.admissionPolicy.enabled -}}
{{- if not $served -}}
{{- fail (printf "This cluster has no ValidatingAdmissionPolicy (Kubernetes 1.30), so the exporter's account could run any command in any pod of %s. To accept that, set admissionPolicy.enabled=false. LINSTOR is then not read. To do without exec, set collectors.ovn and collectors.storage to false." .Values.ovn.namespace) -}}
{{- end -}}
true
{{- end -}}
{{- end -}}

{{/*
Takes root, own and pattern. Gives the script own, followed by those that the installed release runs:
an upgrade replaces the policy first, and the old pods only later. A release lists its own script
first in each of the policy's annotations, of which the pattern picks those for one container.
*/}}
{{- define "exporter.admittedScripts" -}}
{{- $installed := lookup "admissionregistration.k8s.io/v1" "ValidatingAdmissionPolicy" "" (include "exporter.globalName" .root) -}}
{{- $scripts := list .own -}}
{{- range $key, $value := dig "metadata" "annotations" (dict) $installed -}}
{{- if regexMatch $.pattern $key -}}
{{- $listed := fromJsonArray $value -}}
{{- $scripts = ternary (concat $scripts $listed) (append $scripts (first $listed)) (eq (toString (first $listed)) $.own) -}}
{{- end -}}
{{- end -}}
{{- $scripts | compact | uniq | toJson -}}
{{- end -}}

{{/* Go collects garbage harder as it nears GOMEMLIMIT. Without a limit, the field would give the node's memory. */}}
{{- define "exporter.env" -}}
{{- $env := .Values.extraEnv -}}
{{- $names := list -}}
{{- range $env }}{{ $names = append $names .name }}{{ end -}}
{{- if and (dig "limits" "memory" "" .Values.resources) (not (has "GOMEMLIMIT" $names)) -}}
{{- $env = prepend $env (dict "name" "GOMEMLIMIT" "valueFrom" (dict "resourceFieldRef" (dict "resource" "limits.memory"))) -}}
{{- end -}}
{{- toYaml $env -}}
{{- end -}}
