{{/* The operator's configuration: see operator/src/config/config.ts. */}}
{{- define "kafka-gatekeeper.config" -}}
{{- $values := omit (deepCopy .Values) "global" -}}
{{- if eq $values.proxy.zoneSpread "Auto" -}}
  {{- $nodes := (lookup "v1" "Node" "" "").items | default list -}}
  {{- $zoned := not (empty $nodes) -}}
  {{- range $nodes }}{{ $zoned = and $zoned (hasKey (.metadata.labels | default dict) "topology.kubernetes.io/zone") }}{{ end -}}
  {{- $_ := set $values.proxy "zoneSpread" (ternary "Required" "Preferred" $zoned) -}}
{{- end -}}
{{- dict
  "formatVersion" 1
  "name" (include "kafka-gatekeeper.name" .)
  "namespace" .Release.Namespace
  "release" .Release.Name
  "image" (include "kafka-gatekeeper.image" .)
  "values" $values
  | toPrettyJson -}}
{{- end -}}
