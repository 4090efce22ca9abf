apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: team-label
spec:
  module: builtin:patch
  match:
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
  settings:
    defaults:
      metadata:
        labels:
          team: unowned
