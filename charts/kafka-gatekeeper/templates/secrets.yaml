{{/*
The Secrets that the values do not name. Each is generated once, and upgrades keep its value.
*/}}
{{- $secrets := dict }}
{{- if not .Values.auditor.adminTokenSecret.name }}
{{- $_ := set $secrets "admin-token" .Values.auditor.adminTokenSecret.key }}
{{- end }}
{{- if and (include "kafka-gatekeeper.viewerTokenSecret" .) (not .Values.console.viewerTokenSecret.name) }}
{{- $_ := set $secrets "viewer-token" .Values.console.viewerTokenSecret.key }}
{{- end }}
{{- if and .Values.console.enabled .Values.console.oidc.issuer (not .Values.console.oidc.sessionSecret.name) }}
{{- $_ := set $secrets "session" .Values.console.oidc.sessionSecret.key }}
{{- end }}
{{- range $suffix, $key := $secrets }}
{{- $live := lookup "v1" "Secret" $.Release.Namespace (printf "%s-%s" (include "kafka-gatekeeper.name" $) $suffix) }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "kafka-gatekeeper.metadata" (list $ $suffix) | nindent 2 }}
data:
  {{ $key | quote }}: {{ dig "data" $key (randAlphaNum 48 | b64enc) $live | quote }}
{{- end }}
