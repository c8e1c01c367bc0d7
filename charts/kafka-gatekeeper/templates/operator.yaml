{{- $name := printf "%s-operator" (include "kafka-gatekeeper.name" .) }}
{{- $config := include "kafka-gatekeeper.config" . }}
{{- $selector := include "kafka-gatekeeper.selector" (list . "operator") }}
# The objects that the operator creates in this namespace have an owner reference to this ConfigMap,
# so uninstalling the release deletes them too.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kafka-gatekeeper.metadata" (list . "operator") | nindent 2 }}
data:
  config.json: |
    {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "kafka-gatekeeper.metadata" (list . "operator") | nindent 2 }}
spec:
  replicas: {{ .Values.operator.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $own := dict "kafka-gatekeeper.io/gateway" .Values.gateway "kafka-gatekeeper.io/component" "operator" }}
        {{- merge (fromYaml $selector) $own .Values.operator.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/config" (sha256sum $config)) .Values.operator.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      {{- if .Values.image.pullSecrets }}
      imagePullSecrets: {{ include "kafka-gatekeeper.pullSecrets" . }}
      {{- end }}
      {{- range $field, $value := pick .Values.operator "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with $value }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- $selector | nindent 14 }}
        {{- end }}
      containers:
        - name: operator
          image: {{ include "kafka-gatekeeper.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [operator]
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            # This caps V8's young generation, which would otherwise grow in a burst of work and
            # stay large.
            - name: NODE_OPTIONS
              value: --max-semi-space-size=4
          ports:
            - {name: gatekeeper-http, containerPort: 8081}
            - {name: webhook, containerPort: 9443}
          readinessProbe:
            httpGet: {path: /readyz, port: gatekeeper-http}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: gatekeeper-http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # The API server keeps sending webhook calls to a terminating pod for a moment.
            preStop: {sleep: {seconds: 2}}
          resources: {{ toJson .Values.operator.resources }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            {{- include "kafka-gatekeeper.restricted" . | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/kafka-gatekeeper, readOnly: true}
      volumes:
        - name: config
          configMap: {name: {{ $name }}}
{{- if gt (int .Values.operator.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "kafka-gatekeeper.metadata" (list . "operator") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
{{- end }}
