{{/* The operator's configuration: see operator/src/config/config.ts. */}}
{{- define "kafka-gatekeeper.config" -}}
{{- $values := omit (deepCopy .Values) "global" -}}
{{- if not ($values.schemaRegistry).url }}{{ $_ := unset $values "schemaRegistry" }}{{ end -}}
{{- $_ := set $values.console.viewerTokenSecret "name" (include "kafka-gatekeeper.viewerTokenSecret" .) -}}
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
  "clusterRanges" (include "kafka-gatekeeper.clusterRanges" . | fromJsonArray)
  "values" $values
  | toPrettyJson -}}
{{- end -}}

{{/*
"true" if Helm can read the cluster. Empty under `helm template` and the tools that use it, where
`lookup` finds nothing.
*/}}
{{- define "kafka-gatekeeper.seesCluster" -}}
{{- if lookup "v1" "Service" "default" "kubernetes" }}true{{ end -}}
{{- end -}}

{{/*
A JSON list of the node addresses and pod CIDRs that lie outside the private IP ranges. Proxies
accept connections from these too.
*/}}
{{- define "kafka-gatekeeper.clusterRanges" -}}
{{- $private := `^(10\.|172\.(1[6-9]|2\d|3[01])\.|192\.168\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.|f[cd]\w\w:)` -}}
{{- $ranges := list -}}
{{- if eq .Values.service.type "LoadBalancer" -}}
  {{- range (lookup "v1" "Node" "" "").items -}}
    {{- $own := dig "spec" "podCIDRs" list . -}}
    {{- range dig "status" "addresses" list . -}}
      {{- if eq .type "InternalIP" }}{{ $own = append $own (print .address (contains ":" .address | ternary "/128" "/32")) }}{{ end -}}
    {{- end -}}
    {{- range $own }}{{ if not (regexMatch $private .) }}{{ $ranges = append $ranges . }}{{ end }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- sortAlpha $ranges | toJson -}}
{{- end -}}

{{/*
The name of the viewer token's Secret, or nothing. A tool that only renders the chart, such as Argo
CD, would generate a new token at each sync. So if Helm cannot read the cluster and the values name
their own admin token, no viewer token is generated.
*/}}
{{- define "kafka-gatekeeper.viewerTokenSecret" -}}
{{- if .Values.console.viewerTokenSecret.name -}}
{{- .Values.console.viewerTokenSecret.name -}}
{{- else if or (include "kafka-gatekeeper.seesCluster" .) (not .Values.auditor.adminTokenSecret.name) -}}
{{- include "kafka-gatekeeper.name" . }}-viewer-token
{{- end -}}
{{- end -}}
