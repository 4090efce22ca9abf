apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: ingress-profiling
spec:
  module: builtin:patch
  match:
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments]
        operations: [CREATE, UPDATE]
    objectSelector:
      matchLabels: {app: ingress}
  settings:
    jsonPatch:
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --profiling
