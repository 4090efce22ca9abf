apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: mark-injected
spec:
  module: builtin:patch
  match:
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
  settings:
    jsonPatch:
      - op: add
        path: /metadata/annotations
        value: {injected: "true"}
