# Beside examples/team-label this is a mistake: two defaults for one field, at the same priority.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: platform-label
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
          team: platform
