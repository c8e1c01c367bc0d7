{{/*
A JSON list of messages, one for each fault in the schemaRegistry values. None quotes the URL, which
may hold a password by mistake.
*/}}
{{- define "kafka-gatekeeper.registryFaults" -}}
{{- $found := list -}}
{{- with .Values.schemaRegistry -}}
{{- $url := `https?://[^\s,/?#:][^\s,?#]*` -}}
{{- $hasTlsSecret := or .caSecret.name .certificateSecret.name -}}
{{- $faults := dict
  "schemaRegistry.url must not hold credentials: put them in the Secret that schemaRegistry.basicAuthSecret names"
    (contains "@" .url)
  "schemaRegistry.url must be a URL with no ? or #, such as https://registry.kafka.svc:8081, or several with commas between them"
    (and .url (not (regexMatch (printf `^%s(, *%s)*$` $url $url) .url)))
  "schemaRegistry.url is required when a Secret for the registry is named"
    (and (not .url) (or $hasTlsSecret .basicAuthSecret.name .tokenSecret.name))
  "schemaRegistry takes basicAuthSecret or tokenSecret, not both"
    (and .basicAuthSecret.name .tokenSecret.name)
  "schemaRegistry.url must start with https:// when a CA or a certificate for the registry is named"
    (and $hasTlsSecret (regexMatch `(^|, *)http://` .url))
-}}
{{- range $message, $holds := $faults }}{{ if $holds }}{{ $found = append $found $message }}{{ end }}{{ end -}}
{{- end -}}
{{- toJson $found -}}
{{- end -}}
