{{/* The operator builds the same names and labels: see operator/src/config/names.ts. */}}

{{- define "kafka-gatekeeper.name" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | replace "." "-" -}}
{{- if gt (len $name) 37 -}}
{{- printf "%s-%s" (trunc 30 $name | trimSuffix "-") (sha256sum $name | trunc 6) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end -}}

{{- define "kafka-gatekeeper.clusterName" -}}
kafka-gatekeeper-{{ .Values.gateway }}
{{- end -}}

{{- define "kafka-gatekeeper.image" -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion -}}
{{ .Values.image.repository }}:{{ kindIs "string" $tag | ternary $tag (int64 $tag) }}
{{- end -}}

{{- define "kafka-gatekeeper.releaseLabels" -}}
app.kubernetes.io/name: kafka-gatekeeper
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "kafka-gatekeeper.labels" -}}
{{ include "kafka-gatekeeper.releaseLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end -}}

{{/* Takes (list $ COMPONENT). */}}
{{- define "kafka-gatekeeper.selector" -}}
{{ include "kafka-gatekeeper.releaseLabels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{/* Takes (list $ SUFFIX). */}}
{{- define "kafka-gatekeeper.metadata" -}}
name: {{ include "kafka-gatekeeper.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "kafka-gatekeeper.labels" (first .) | nindent 2 }}
{{- end -}}

{{- define "kafka-gatekeeper.restricted" -}}
runAsNonRoot: true
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
seccompProfile: {type: RuntimeDefault}
{{- end -}}

{{- define "kafka-gatekeeper.pullSecrets" -}}
{{- $secrets := list -}}
{{- range .Values.image.pullSecrets }}{{ $secrets = append $secrets (dict "name" .) }}{{ end -}}
{{ toJson $secrets }}
{{- end -}}
