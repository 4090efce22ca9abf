apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: recreate
spec:
  module: builtin:patch
  match:
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments]
        operations: [CREATE, UPDATE]
  settings:
    jsonPatch:
      - {op: replace, path: /spec/strategy/type, value: Recreate}
      - {op: replace, path: /spec/strategy/rollingUpdate, value: null}
