apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: "policy-name"
spec:
  module: policy.wasm
  settings:
    user: 1000
