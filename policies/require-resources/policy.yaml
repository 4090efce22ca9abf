apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: require-resources
spec:
  module: builtin:require-resources
  settings:
    requests: [cpu, memory]
    limits: [memory]
    max:
      memory: 8Gi
