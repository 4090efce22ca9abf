apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: conformance
spec:
  module: policy.wasm
  settings:
    greeting: hello
    owners: [{teamName: shop, id: 9007199254740993}]
    expression: object.data.number * factor
  match:
    rules:
      - apiGroups: ["", batch, example.com]
        apiVersions: [v1]
        resources: [pods, cronjobs, widgets]
        operations: [CREATE, UPDATE]
  limits: {timeout: 20s, memory: 48Mi}
  reads: [{apiGroup: "", resource: configmaps, namespaces: [default]}]
