apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: resources
spec:
  module: builtin:resources
  settings:
    requests:
      cpu: 100m
      memory: 256Mi
    limits:
      memory: 512Mi
