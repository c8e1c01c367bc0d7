{{- $name := printf "%s-auditor" (include "kafka-gatekeeper.name" .) }}
{{- $service := .Values.console.service }}
{{- $annotations := $service.annotations }}
{{- $ranges := list }}
{{- if eq $service.type "LoadBalancer" }}
  {{- $balancer := .Files.Get "generated/load-balancer.json" | fromJson }}
  {{- $defaults := empty $service.public | ternary $balancer.internalAnnotations $balancer.publicAnnotations }}
  {{- $annotations = mergeOverwrite $defaults $annotations }}
  {{- /*
  Until this Service exists, its IP family is taken from the `kubernetes` Service, which has the
  cluster's default.
  */}}
  {{- $live := or (lookup "v1" "Service" .Release.Namespace $name) (lookup "v1" "Service" "default" "kubernetes") }}
  {{- $private := list }}
  {{- range dig "spec" "ipFamilies" (list "IPv4") $live }}{{ $private = concat $private (get $balancer.privateRanges .) }}{{ end }}
  {{- range $service.sourceRanges }}{{ $ranges = concat $ranges (eq . "private" | ternary $private (list .)) }}{{ end }}
  {{- if not (or $ranges $service.public) }}{{ $ranges = $private }}{{ end }}
{{- end }}
apiVersion: v1
kind: Service
metadata:
  {{- include "kafka-gatekeeper.metadata" (list . "auditor") | nindent 2 }}
  {{- with $annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ $service.type }}
  {{- with $ranges }}
  loadBalancerSourceRanges: {{ toJson . }}
  {{- end }}
  selector:
    {{- include "kafka-gatekeeper.selector" (list . "auditor") | nindent 4 }}
  ports:
    # Only the console's port is listed. No Service exposes the auditor's metrics and status.
    - {name: http, port: 8080, targetPort: 8080}
{{- with .Values.console.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "kafka-gatekeeper.metadata" (list $ "console") | nindent 2 }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- if .tlsSecretName }}
  tls:
    - {hosts: [{{ .host | quote }}], secretName: {{ .tlsSecretName | quote }}}
  {{- end }}
  rules:
    - host: {{ .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ $name }}, port: {name: http}}
{{- end }}
{{- end }}
