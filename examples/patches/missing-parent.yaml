apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: missing-parent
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
        path: /metadata/annotations/example.com~1owner
        value: shop
