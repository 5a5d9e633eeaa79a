{{- $collectors := deepCopy .Values.collectors -}}
{{- $_ := set $collectors "network" (not (empty (include "exporter.hasNetwork" .))) -}}
{{- if not (has true (values $collectors)) }}{{ fail "enable at least one of collectors" }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "exporter.metadata" (dict "root" .) }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if .Values.hostNetwork }}
  strategy:
    # A new pod cannot share the node's port with the old one.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  {{- end }}
  selector:
    matchLabels:
      {{- include "exporter.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "exporter.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/probe-script" (print (include "exporter.script" .) (include "exporter.linstorScript" .) | sha256sum) "checksum/accept" (toJson .Values.accept | sha256sum)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "exporter.serviceAccount" . }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: Default
      {{- end }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" "topologySpreadConstraints" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if and (gt (int .Values.replicas) 1) (not .Values.topologySpreadConstraints) }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "exporter.selector" . | nindent 14 }}
      {{- end }}
      containers:
        - name: exporter
          {{- with .Values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ default $.Chart.AppVersion .tag }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            {{- range $name, $enabled := $collectors }}
            - --{{ if not $enabled }}no-{{ end }}collector.{{ $name }}
            {{- end }}
            {{- range $flag, $value := .Values.ovn }}
            - {{ printf "--ovn.%s=%s" $flag $value | quote }}
            {{- end }}
            - {{ printf "--storage.namespace=%s" .Values.storage.namespace | quote }}
            - --migration.nodegroups-version={{ .Values.migration.nodeGroupsVersion }}
            - --log.level={{ .Values.log.level }}
            - --log.format={{ .Values.log.format }}
            - --web.listen-address=:{{ .Values.web.port }}
            {{- if .Values.web.configSecret }}
            - --web.config.file=/etc/web/web-config.yaml
            {{- end }}
            {{- with .Values.runbookBaseURL }}
            - {{ printf "--web.runbook-url=%s" . | quote }}
            {{- end }}
            {{- if .Values.accept }}
            - --accept=/etc/accept/accept.yaml
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with include "exporter.env" . | fromYamlArray }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: http, containerPort: {{ .Values.web.port }}}
          {{- range $probe, $path := dict "liveness" "/-/healthy" "readiness" "/-/ready" }}
          {{ $probe }}Probe:
            {{- if or $.Values.probes.tcp $.Values.web.configSecret }}
            tcpSocket: {port: http}
            {{- else }}
            httpGet: {port: http, path: {{ $path }}}
            {{- end }}
            {{- with get $.Values.probes $probe }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          {{- $mounts := .Values.extraVolumeMounts }}
          {{- $volumes := .Values.extraVolumes }}
          {{- with .Values.web.configSecret }}
          {{- $mounts = append $mounts (dict "name" "web-config" "mountPath" "/etc/web" "readOnly" true) }}
          {{- $volumes = append $volumes (dict "name" "web-config" "secret" (dict "secretName" .)) }}
          {{- end }}
          {{- if .Values.accept }}
          {{- $mounts = append $mounts (dict "name" "accept" "mountPath" "/etc/accept" "readOnly" true) }}
          {{- $volumes = append $volumes (dict "name" "accept" "configMap" (dict "name" (printf "%s-accept" (include "exporter.fullname" .)))) }}
          {{- end }}
          {{- with $mounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with $volumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
