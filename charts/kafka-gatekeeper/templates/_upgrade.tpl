{{/*
What an upgrade would break, as a JSON list of messages. A tool that only renders the chart cannot
read the cluster, so the new operator makes the same checks before it takes over: see
operator/src/plan/upgrade.ts.
*/}}
{{- define "kafka-gatekeeper.upgradeFaults" -}}
{{- $name := include "kafka-gatekeeper.name" . -}}
{{- $proxies := lookup "apps/v1" "Deployment" .Release.Namespace (printf "%s-proxy" $name) -}}
{{- $observe := dig "metadata" "annotations" "kafka-gatekeeper.io/observe" "" $proxies -}}
{{- $faults := list -}}

{{- /*
The first release did not write the observe annotation, and by default its load balancers accepted
any address.
*/ -}}
{{- $fromFirstRelease := and $proxies (not $observe) -}}
{{- $service := .Values.service -}}
{{- $live := lookup "v1" "Service" .Release.Namespace $name | dig "spec" dict -}}
{{- if and $fromFirstRelease (eq $service.type "LoadBalancer") (eq (get $live "type") "LoadBalancer") -}}
  {{- if not (or $service.public $service.sourceRanges) -}}
    {{- $faults = append $faults "The load balancer would let in private addresses only. If all clients have one, set service.sourceRanges to [private]. Otherwise add their ranges to that list, or set service.public to true. With ranges, the Service's externalTrafficPolicy becomes Local unless you set it." -}}
  {{- else if and $service.sourceRanges $live.loadBalancerSourceRanges (not $service.externalTrafficPolicy) -}}
    {{- $faults = append $faults "The proxies would refuse a load balancer that connects from a public address of its own. Set service.externalTrafficPolicy to Local, and add any such address to service.sourceRanges." -}}
  {{- end -}}
{{- end -}}

{{- /*
Helm, not the operator, writes the console's Service, so only this check can stop a change to it.
*/ -}}
{{- $console := .Values.console.service -}}
{{- if and (eq $console.type "LoadBalancer") (not (or $console.public $console.sourceRanges)) -}}
  {{- if or $fromFirstRelease (not (include "kafka-gatekeeper.seesCluster" .)) -}}
    {{- $faults = append $faults "The console's load balancer would be internal, and let in private addresses only. If that is right, set console.service.sourceRanges to [private]. Otherwise set console.service.public to true." -}}
  {{- end -}}
{{- end -}}

{{- if and $proxies (eq .Values.tenancy.observe "Granted") (ne $observe "Granted") -}}
  {{- with include "kafka-gatekeeper.missingGrants" . -}}
    {{- $faults = append $faults (print "Rules, policies and sidecars now need a grant. Add these to tenancy.grants, or set tenancy.observe to Anyone:" .) -}}
  {{- end -}}
{{- end -}}
{{- toJson $faults -}}
{{- end -}}

{{/*
One suggested entry of tenancy.grants for each namespace that would lose a rule, a policy or a
sidecar's topics.
*/}}
{{- define "kafka-gatekeeper.missingGrants" -}}
{{- $topics := dict -}}
{{- $users := dict -}}
{{- $checked := list -}}

{{- range include "kafka-gatekeeper.resourcesInForce" . | fromJsonArray -}}
  {{- $namespace := .metadata.namespace -}}
  {{- $checked = concat $checked .spec.topics -}}
  {{- $lacking := include "kafka-gatekeeper.ungranted" (list $ $namespace .spec.topics) | fromJsonArray -}}
  {{- if $lacking -}}
    {{- $_ := set $topics $namespace (concat (get $topics $namespace | default list) $lacking) -}}
    {{- $_ := set $users $namespace (append (get $users $namespace | default list) (print .kind " " .metadata.name)) -}}
  {{- end -}}
{{- end -}}

{{- range $namespace := include "kafka-gatekeeper.sidecarNamespaces" . | fromJsonArray -}}
  {{- $rights := list -}}
  {{- range $.Values.tenancy.grants }}{{ if eq .namespace $namespace }}{{ $rights = concat $rights .allow }}{{ end }}{{ end -}}
  {{- $wanted := or $checked $rights | empty | ternary (list (print $namespace ".*")) $checked -}}
  {{- $lacking := include "kafka-gatekeeper.ungranted" (list $ $namespace $wanted) | fromJsonArray -}}
  {{- /*
  Only the administrator knows which topics the pods use, so any grant that lists Observe is taken
  as their decision.
  */ -}}
  {{- if and $lacking (not (has "Observe" $rights)) -}}
    {{- $_ := set $topics $namespace (concat (get $topics $namespace | default list) $lacking) -}}
    {{- $_ := set $users $namespace (append (get $users $namespace | default list) "sidecars: keep the topics that they use") -}}
  {{- end -}}
{{- end -}}

{{- range $namespace, $lacking := $topics }}
    - {"namespace":{{ toJson $namespace }},"topics":{{ uniq $lacking | sortAlpha | toJson }},"allow":["Observe"]} # for {{ get $users $namespace | uniq | join ", " }}
{{- end -}}
{{- end -}}

{{/* The rules and policies in the proxies' ConfigMaps, as a JSON list. */}}
{{- define "kafka-gatekeeper.resourcesInForce" -}}
{{- $resources := list -}}
{{- range until 16 -}}
  {{- $name := printf "%s-rules-%02d" (include "kafka-gatekeeper.name" $) . -}}
  {{- range lookup "v1" "ConfigMap" $.Release.Namespace $name | dig "data" dict -}}
    {{- $resources = concat $resources ((fromJson .).resources | default list) -}}
  {{- end -}}
{{- end -}}
{{- toJson $resources -}}
{{- end -}}

{{/*
Takes (list $ NAMESPACE TOPICS), and gives a JSON list of the topics that no grant of the namespace
covers.
*/}}
{{- define "kafka-gatekeeper.ungranted" -}}
{{- $root := first . -}}
{{- $namespace := index . 1 -}}
{{- $granted := eq $namespace $root.Release.Namespace | ternary (list "*") list -}}
{{- range $root.Values.tenancy.grants }}{{ if eq .namespace $namespace }}{{ $granted = concat $granted .topics }}{{ end }}{{ end -}}
{{- $lacking := list -}}
{{- range $topic := last . -}}
  {{- $covered := false -}}
  {{- range $granted -}}
    {{- $covered = or $covered (eq . $topic) (and (hasSuffix "*" .) (hasPrefix (trimSuffix "*" .) $topic)) -}}
  {{- end -}}
  {{- if not $covered }}{{ $lacking = append $lacking $topic }}{{ end -}}
{{- end -}}
{{- toJson $lacking -}}
{{- end -}}

{{/* The namespaces in which a sidecar runs, or a workload will start one, as a JSON list. */}}
{{- define "kafka-gatekeeper.sidecarNamespaces" -}}
{{- $namespaces := list -}}
{{- if .Values.sidecar.enabled -}}
  {{- $names := eq .Values.gateway "default" | ternary (list "default" "true") (list .Values.gateway) -}}
  {{- range $kind, $version := dict "Pod" "v1" "Deployment" "apps/v1" "StatefulSet" "apps/v1" "CronJob" "batch/v1" -}}
    {{- range (lookup $version $kind "" "").items -}}
      {{- $pod := dig "spec" "jobTemplate" . . | dig "spec" "template" . -}}
      {{- $ended := has (dig "status" "phase" "" .) (list "Succeeded" "Failed") -}}
      {{- if and (not $ended) (has (dig "metadata" "labels" "kafka-gatekeeper.io/sidecar" "" $pod) $names) -}}
        {{- $namespaces = append $namespaces .metadata.namespace -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- uniq $namespaces | toJson -}}
{{- end -}}
