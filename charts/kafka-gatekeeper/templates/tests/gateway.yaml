apiVersion: v1
kind: Pod
metadata:
  {{- include "kafka-gatekeeper.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  {{- if .Values.image.pullSecrets }}
  imagePullSecrets: {{ include "kafka-gatekeeper.pullSecrets" . }}
  {{- end }}
  {{- range $field, $value := pick .Values.operator "nodeSelector" "tolerations" }}
  {{- with $value }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  containers:
    - name: test
      image: {{ include "kafka-gatekeeper.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      command: [node, --input-type=module, --eval, {{ .Files.Get "files/probe.js" | quote }}]
      env:
        - {name: HOST, value: {{ include "kafka-gatekeeper.name" . }}.{{ .Release.Namespace }}.svc}
        - {name: PORT, value: {{ .Values.service.port | quote }}}
        - {name: TLS, value: {{ empty .Values.tls.certificateSecret.name | ternary "" "true" | quote }}}
        - {name: CLIENT_CA, value: {{ .Values.tls.clientCaSecret.name | quote }}}
        - {name: SNI_DOMAIN, value: {{ .Values.tls.sniDomain | quote }}}
      resources:
        requests: {cpu: 10m, memory: 64Mi}
        limits: {memory: 128Mi}
      securityContext:
        {{- include "kafka-gatekeeper.restricted" . | nindent 8 }}
