{{/*
A JSON list of messages, one for each combination of values that would weaken Kafka's security.
*/}}
{{- define "kafka-gatekeeper.securityFaults" -}}
{{- $v := .Values -}}
{{- $relay := $v.kafka.tls.relayCertificateSecret -}}
{{- $proxy := $v.kafka.credentials -}}
{{- $auditor := $v.auditor.credentials -}}
{{- $oidc := $v.console.oidc -}}
{{- $relayId := include "kafka-gatekeeper.secretId" (list . $relay.name $relay.certKey) -}}
{{- $proxyId := include "kafka-gatekeeper.secretId" (list . $proxy.certificateSecret.name $proxy.certificateSecret.certKey) -}}
{{- $auditorId := include "kafka-gatekeeper.secretId" (list . $auditor.certificateSecret.name $auditor.certificateSecret.certKey) -}}
{{- $proxyUser := include "kafka-gatekeeper.saslId" (list . $proxy.sasl) -}}
{{- $auditorUser := include "kafka-gatekeeper.saslId" (list . $auditor.sasl) -}}
{{- /*
Helm cannot check Kafka's ACLs. Every upgrade from the first release that uses Kafka credentials
fails on a message about auditor.credentials, so those messages also name the new ACLs.
*/ -}}
{{- $acls := printf "The user of kafka.credentials needs Read on the topic %s.quarantine, and DescribeConfigs on the topics that rules enforce on, or Quarantine refuses bad batches" (eq $v.gateway "default" | ternary "kafka-gatekeeper" (print "kafka-gatekeeper." $v.gateway)) -}}
{{- $faults := dict
  "kafka.tls.enabled needs tls.certificateSecret.name, or records and passwords would reach the gateway in clear. If a service mesh encrypts them, set tls.securedBy to Mesh"
    (and $v.kafka.tls.enabled (not $v.tls.certificateSecret.name) (ne $v.tls.securedBy "Mesh"))
  "kafka.tls.relayCertificateSecret needs tls.clientCaSecret.name, or whoever reaches the gateway would be logged in to Kafka. If clients log in through SASL or a service mesh, set tls.securedBy to SASL or Mesh"
    (and $relay.name (not $v.tls.clientCaSecret.name) (not $v.tls.securedBy))
  "kafka.tls.relayCertificateSecret must differ from kafka.credentials.certificateSecret, or every client would get the gateway's rights"
    (and $relayId (eq $relayId $proxyId))
  "kafka.tls.relayCertificateSecret must differ from auditor.credentials.certificateSecret, or every client would get the auditor's rights"
    (and $relayId (eq $relayId $auditorId))
  (print "auditor.credentials.certificateSecret.name is required with kafka.credentials.certificateSecret: the auditor reads records, so it has a certificate of its own. " $acls)
    (and $proxyId (not $auditorId))
  (print "auditor.credentials.sasl is required with kafka.credentials.sasl: the auditor reads records, so it has a user of its own. " $acls)
    (and $proxy.sasl.mechanism (not $auditor.sasl.mechanism))
  "auditor.credentials must differ from kafka.credentials, which sidecars use in the teams' namespaces"
    (and $v.sidecar.enabled (or (and $auditorId (eq $auditorId $proxyId)) (and $auditorUser (eq $auditorUser $proxyUser))))
  "console.oidc needs console.oidc.viewerGroups or console.oidc.viewerDomains. The group \"*\" admits everybody whom the provider knows"
    (and $v.console.enabled $oidc.issuer (not (or $oidc.viewerGroups $oidc.viewerDomains)))
-}}
{{- $found := list -}}
{{- range $message, $holds := $faults }}{{ if $holds }}{{ $found = append $found $message }}{{ end }}{{ end -}}
{{- toJson $found -}}
{{- end -}}

{{/*
Takes (list $ NAME KEY), and gives a text by which to compare two Secret keys: the value in base64
if Helm can read the Secret, and otherwise NAME/KEY.
*/}}
{{- define "kafka-gatekeeper.secretId" -}}
{{- with $name := index . 1 -}}
{{- lookup "v1" "Secret" (first $).Release.Namespace $name | dig "data" (last $) (print $name "/" (last $)) -}}
{{- end -}}
{{- end -}}

{{/*
Takes (list $ SASL), and gives a text that is the same for two SASL settings of the same user.
*/}}
{{- define "kafka-gatekeeper.saslId" -}}
{{- $sasl := last . -}}
{{- if eq $sasl.mechanism "OAUTHBEARER" -}}
{{- include "kafka-gatekeeper.secretId" (list (first .) $sasl.secretName $sasl.tokenKey) -}}
{{- else if $sasl.usernameKey -}}
{{- include "kafka-gatekeeper.secretId" (list (first .) $sasl.secretName $sasl.usernameKey) -}}
{{- else if $sasl.mechanism -}}
{{- $sasl.username | default $sasl.secretName | b64enc -}}
{{- end -}}
{{- end -}}
