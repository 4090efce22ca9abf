apiVersion: v1
kind: ServiceAccount
metadata: {name: api-client, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: api-client}
rules:
  - apiGroups: [wasmit.dev]
    resources: [wasmpolicies]
    verbs: [create]
  - apiGroups: [wasmit.dev]
    resources: [wasmpolicies]
    resourceNames: [example-pod-security]
    verbs: [get, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: api-client}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: api-client}
subjects:
  - {kind: ServiceAccount, name: api-client, namespace: default}
