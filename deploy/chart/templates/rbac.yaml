apiVersion: v1
kind: ServiceAccount
metadata:
  name: wasmit
  {{- include "wasmit.metadata" . | nindent 2 }}
---
# It owns the webhook configurations: deleting it removes them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: wasmit
  labels:
    {{- include "wasmit.labels" . | nindent 4 }}
rules:
  - apiGroups: [wasmit.dev]
    resources: [wasmpolicies, wasmpolicyexceptions]
    verbs: [list, watch]
  - apiGroups: [wasmit.dev]
    resources: [wasmpolicies/status, wasmpolicyexceptions/status]
    verbs: [update]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [wasmit]
    verbs: [list, watch, create, patch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [wasmit]
    verbs: [list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  {{- range .Values.reads }}
  - apiGroups: {{ toJson .apiGroups }}
    resources: {{ toJson .resources }}
    verbs: [list, watch]
  {{- end }}
  {{- if .Values.audit.interval }}
  - apiGroups: [openreports.io]
    resources: [reports, clusterreports]
    verbs: [list, create, patch, delete]
  {{- range .Values.audit.rules }}
  - apiGroups: {{ toJson .apiGroups }}
    resources: {{ toJson .resources }}
    verbs: [list]
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: wasmit
  labels:
    {{- include "wasmit.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wasmit}
subjects:
  - {kind: ServiceAccount, name: wasmit, namespace: {{ include "wasmit.namespace" . | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: wasmit
  {{- include "wasmit.metadata" . | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [wasmit-tls]
    verbs: [list, watch, update]
  {{- if not .Values.tls.certManager.enabled }}
  # RBAC cannot confine a create to one name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: wasmit
  {{- include "wasmit.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: wasmit}
subjects:
  - {kind: ServiceAccount, name: wasmit, namespace: {{ include "wasmit.namespace" . | quote }}}
