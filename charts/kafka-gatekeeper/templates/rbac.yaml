{{- $name := printf "%s-operator" (include "kafka-gatekeeper.name" .) }}
{{- $clusterName := include "kafka-gatekeeper.clusterName" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "kafka-gatekeeper.metadata" (list . "operator") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "kafka-gatekeeper.metadata" (list . "operator") | nindent 2 }}
rules:
  # `delete` is included because the OwnerReferencesPermissionEnforcement admission plugin demands
  # it of whoever sets an object's owner references.
  - apiGroups: [""]
    resources: [configmaps, services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "kafka-gatekeeper.metadata" (list . "operator") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $clusterName }}
  labels:
    {{- include "kafka-gatekeeper.labels" . | nindent 4 }}
rules:
  - apiGroups: [kafka-gatekeeper.io]
    resources: [gatekeeperrules, auditpolicies]
    verbs: [list, watch]
  - apiGroups: [kafka-gatekeeper.io]
    resources: [gatekeeperrules/status, auditpolicies/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  {{- if (.Values.lists).readConfigMaps }}
  # For the reference lists that rules name. Without `list` and `watch`, the operator can read only
  # a ConfigMap whose name it has been given.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
  {{- end }}
  {{- if .Values.sidecar.enabled }}
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, patch]
  # The ConfigMaps are listed by name, so that the operator can change none of a team's own.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, create, patch, delete]
    resourceNames:
      - {{ $clusterName }}-sidecar-addressing
      {{- range until 16 }}
      - {{ $clusterName }}-sidecar-rules-{{ printf "%02d" . }}
      {{- end }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ $clusterName }}]
    verbs: [get, list, watch, update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $clusterName }}
  labels:
    {{- include "kafka-gatekeeper.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $clusterName }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
{{- range $role, $verbs := dict "view" "get, list, watch" "edit" "get, list, watch, create, update, patch, delete, deletecollection" }}
---
# Whoever may {{ $role }} a namespace may {{ $role }} its rules and policies.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $clusterName }}:{{ $role }}
  labels:
    {{- include "kafka-gatekeeper.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  - apiGroups: [kafka-gatekeeper.io]
    resources: [gatekeeperrules, auditpolicies]
    verbs: [{{ $verbs }}]
{{- end }}
