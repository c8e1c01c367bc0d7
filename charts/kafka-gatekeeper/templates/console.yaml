{{- $name := printf "%s-auditor" (include "kafka-gatekeeper.name" .) }}
apiVersion: v1
kind: Service
metadata:
  {{- include "kafka-gatekeeper.metadata" (list . "auditor") | nindent 2 }}
  {{- with .Values.console.service.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ .Values.console.service.type }}
  selector:
    {{- include "kafka-gatekeeper.selector" (list . "auditor") | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: gatekeeper-http}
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
