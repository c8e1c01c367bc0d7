{{- if .Values.sidecar.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "kafka-gatekeeper.metadata" (list . "operator") | nindent 2 }}
spec:
  selector:
    {{- include "kafka-gatekeeper.selector" (list . "operator") | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
# Each replica of the operator adds its certificate to caBundle.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ include "kafka-gatekeeper.clusterName" . }}
  labels:
    {{- include "kafka-gatekeeper.labels" . | nindent 4 }}
webhooks:
  - name: sidecar.kafka-gatekeeper.io
    admissionReviewVersions: [v1]
    sideEffects: None
    # Without its sidecar, a labelled pod would find no Kafka on localhost, so it is rejected while
    # the webhook is down. The objectSelector keeps all other pods unaffected.
    failurePolicy: Fail
    objectSelector:
      matchExpressions:
        - key: kafka-gatekeeper.io/sidecar
          operator: In
          values: [{{ .Values.gateway | quote }}{{ if eq .Values.gateway "default" }}, "true"{{ end }}]
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
    clientConfig:
      service:
        name: {{ include "kafka-gatekeeper.name" . }}-operator
        namespace: {{ .Release.Namespace | quote }}
        path: /inject
{{- end }}
