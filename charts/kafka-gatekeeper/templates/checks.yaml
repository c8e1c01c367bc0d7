{{/*
The checks that values.schema.json cannot make: required values, and values that depend on each
other.
*/}}
{{- $v := .Values -}}
{{- $isComplete := and (hasKey $v.tls "securedBy") (hasKey $v.auditor "credentials") (hasKey $v.console.service "public") (hasKey $v.console.oidc "ownerGroups") -}}
{{- if not $isComplete -}}
{{- fail "\n- --reuse-values would keep the earlier chart's defaults, which let any namespace read any topic. Use --reset-then-reuse-values, which keeps only the values that you set" -}}
{{- end -}}
{{- $sasl := $v.kafka.credentials.sasl -}}
{{- $auditor := $v.auditor.credentials -}}
{{- $tls := $v.tls.certificateSecret.name -}}
{{- $oidc := $v.console.oidc -}}
{{- $port := int $v.service.port -}}
{{- $sidecarPort := int $v.sidecar.port -}}
{{- $sidecarAdmin := int $v.sidecar.adminPort -}}
{{- $other := lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" (include "kafka-gatekeeper.clusterName" .) | dig "metadata" "annotations" dict -}}
{{- $holder := printf "%s/%s" (get $other "meta.helm.sh/release-namespace") (get $other "meta.helm.sh/release-name") -}}
{{- $faults := dict
  "kafka.bootstrapServers is required, such as kafka.kafka.svc:9092"
    (not $v.kafka.bootstrapServers)
  "image.repository is required: build the image from the Dockerfile and name it here"
    (not $v.image.repository)
  (printf "gateway %q belongs to the release %s: choose another name" $v.gateway $holder)
    (and (ne $holder "/") (ne $holder (printf "%s/%s" .Release.Namespace .Release.Name)))
  "kafka.tls.enabled must be true when a CA or a certificate for the brokers is named"
    (and (not $v.kafka.tls.enabled) (or $v.kafka.tls.caSecret.name $v.kafka.tls.relayCertificateSecret.name $v.kafka.credentials.certificateSecret.name $auditor.certificateSecret.name))
  "kafka.credentials.sasl needs both mechanism and secretName"
    (ne (empty $sasl.mechanism) (empty $sasl.secretName))
  "auditor.credentials.sasl needs both mechanism and secretName"
    (ne (empty $auditor.sasl.mechanism) (empty $auditor.sasl.secretName))
  "tls.sniDomain needs tls.certificateSecret.name"
    (and $v.tls.sniDomain (not $tls))
  "tls.clientCaSecret needs tls.certificateSecret.name"
    (and $v.tls.clientCaSecret.name (not $tls))
  "service.advertisedHost cannot be combined with tls.sniDomain, which sets the names"
    (and $v.tls.sniDomain $v.service.advertisedHost)
  "service.port and the 256 ports after it must not include the admin port, 9464"
    (and (le $port 9464) (ge (add $port 256) 9464))
  "sidecar.port and the 256 ports after it must not include sidecar.adminPort"
    (and (le $sidecarPort $sidecarAdmin) (ge (add $sidecarPort 256) $sidecarAdmin))
  "service.public and service.sourceRanges need service.type LoadBalancer"
    (and (ne $v.service.type "LoadBalancer") (or $v.service.public $v.service.sourceRanges))
  "console.service.public and console.service.sourceRanges need console.service.type LoadBalancer"
    (and (ne $v.console.service.type "LoadBalancer") (or $v.console.service.public $v.console.service.sourceRanges))
  "proxy.autoscaling.maxReplicas must be at least proxy.replicas"
    (and $v.proxy.autoscaling.enabled (lt (int $v.proxy.autoscaling.maxReplicas) (int $v.proxy.replicas)))
  "proxy.autoscaling needs proxy.resources.requests.cpu"
    (and $v.proxy.autoscaling.enabled (not (dig "requests" "cpu" "" $v.proxy.resources)))
  "console.ingress needs console.enabled and console.ingress.host"
    (and $v.console.ingress.enabled (not (and $v.console.enabled $v.console.ingress.host)))
  "console.oidc.ownerGroups needs console.oidc.issuer"
    (and $oidc.ownerGroups (not $oidc.issuer))
  "a group in console.readRecords needs console.oidc.issuer"
    (and (contains "\"to\":\"group:" (toJson $v.console.readRecords)) (not $oidc.issuer))
  "console.oidc needs both issuer and clientId"
    (ne (empty $oidc.issuer) (empty $oidc.clientId))
  "console.oidc needs console.url or console.ingress, for the provider to send people back to"
    (and $oidc.issuer (not (or $v.console.url $v.console.ingress.enabled)))
-}}
{{- $found := list -}}
{{- range $message, $holds := $faults }}{{ if $holds }}{{ $found = append $found $message }}{{ end }}{{ end -}}
{{- $found = concat $found (include "kafka-gatekeeper.registryFaults" . | fromJsonArray) -}}
{{- $found = concat $found (include "kafka-gatekeeper.securityFaults" . | fromJsonArray) -}}
{{- $found = concat $found (include "kafka-gatekeeper.upgradeFaults" . | fromJsonArray) -}}
{{- if $found }}{{ fail (printf "\n- %s" (join "\n- " $found)) }}{{ end -}}
