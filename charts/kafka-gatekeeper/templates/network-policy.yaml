{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- $own := dict "podSelector" (dict "matchLabels" (include "kafka-gatekeeper.releaseLabels" $ | fromYaml)) }}
{{- $port := int $.Values.service.port }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "kafka-gatekeeper.metadata" (list $ "proxy") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "kafka-gatekeeper.selector" (list $ "proxy") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ $port }}, endPort: {{ add $port 256 }}}]
      {{- with .clients }}
      from: {{ append . $own | toJson }}
      {{- end }}
    - ports: [{port: 9464}]
      {{- with .monitoring }}
      from: {{ append . $own | toJson }}
      {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "kafka-gatekeeper.metadata" (list $ "auditor") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "kafka-gatekeeper.selector" (list $ "auditor") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      {{- if .console }}
      from: {{ append (concat .console .monitoring) $own | toJson }}
      {{- end }}
    - ports: [{port: 9464}]
      {{- with .monitoring }}
      from: {{ append . $own | toJson }}
      {{- end }}
{{- end }}
{{- end }}
