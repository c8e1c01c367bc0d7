{{/*
A pre-upgrade hook that runs the new image, since only that image can tell whether it accepts the
rules in force. If the pod fails, Helm stops the upgrade.
*/}}
{{- $name := include "kafka-gatekeeper.name" . }}
{{- $image := include "kafka-gatekeeper.image" . }}
{{- with lookup "apps/v1" "Deployment" .Release.Namespace (printf "%s-proxy" $name) }}
{{- $sameImage := eq (first .spec.template.spec.containers).image $image }}
{{- if not (and $sameImage (dig "metadata" "annotations" "kafka-gatekeeper.io/observe" "" .)) }}
apiVersion: v1
kind: Pod
metadata:
  {{- $labels := merge (dict "sidecar.istio.io/inject" "false") $.Values.operator.podLabels }}
  {{- merge (include "kafka-gatekeeper.metadata" (list $ "upgrade-check") | fromYaml) (dict "labels" $labels) | toYaml | nindent 2 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
    # A service mesh's sidecar would keep this pod from completing.
    linkerd.io/inject: disabled
    # The new configuration is passed here, because the operator's ConfigMap still holds the old
    # one.
    kafka-gatekeeper.io/config: {{ include "kafka-gatekeeper.config" $ | quote }}
spec:
  restartPolicy: Never
  serviceAccountName: {{ $name }}-operator
  enableServiceLinks: false
  {{- if $.Values.image.pullSecrets }}
  imagePullSecrets: {{ include "kafka-gatekeeper.pullSecrets" $ }}
  {{- end }}
  {{- range $field, $value := pick $.Values.operator "nodeSelector" "tolerations" }}
  {{- with $value }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  containers:
    - name: check
      image: {{ $image | quote }}
      imagePullPolicy: {{ $.Values.image.pullPolicy }}
      args: [operator, --check-upgrade]
      resources: {{ toJson $.Values.operator.resources }}
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext:
        {{- include "kafka-gatekeeper.restricted" $ | nindent 8 }}
      volumeMounts:
        - {name: config, mountPath: /etc/kafka-gatekeeper, readOnly: true}
  volumes:
    - name: config
      downwardAPI:
        items:
          - path: config.json
            fieldRef: {fieldPath: "metadata.annotations['kafka-gatekeeper.io/config']"}
{{- end }}
{{- end }}
