{{- with .Values.monitoring }}
{{- if and .podMonitor.enabled ($.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PodMonitor") }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- merge (include "kafka-gatekeeper.metadata" (list $ "pods") | fromYaml) (dict "labels" .labels) | toYaml | nindent 2 }}
spec:
  # Sidecars run in the teams' namespaces.
  namespaceSelector: {any: true}
  selector:
    matchLabels:
      kafka-gatekeeper.io/gateway: {{ $.Values.gateway | quote }}
  podMetricsEndpoints:
    - port: gatekeeper-http
      interval: {{ .podMonitor.interval }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: kafka-gatekeeper}
        - {action: replace, targetLabel: gateway, sourceLabels: [__meta_kubernetes_pod_label_kafka_gatekeeper_io_gateway]}
        - {action: replace, targetLabel: component, sourceLabels: [__meta_kubernetes_pod_label_kafka_gatekeeper_io_component]}
{{- end }}
{{- if and .alerts.enabled ($.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PrometheusRule") }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- merge (include "kafka-gatekeeper.metadata" (list $ "alerts") | fromYaml) (dict "labels" .labels) | toYaml | nindent 2 }}
spec:
  {{- $.Files.Get "files/alerts.yaml"
    | replace "300 # resolveAfterSeconds" (toString (int .alerts.resolveAfterSeconds))
    | replace "0.05 # failureRate" (toString .alerts.failureRate)
    | replace "platform # platformOwner" (quote .alerts.platformOwner)
    | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- merge (include "kafka-gatekeeper.metadata" (list $ "dashboard") | fromYaml) (pick .dashboard "labels" "annotations") | toYaml | nindent 2 }}
data:
  kafka-gatekeeper.json: {{ $.Files.Get "generated/dashboard.json" | quote }}
{{- end }}
{{- end }}
