apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: required-metadata
spec:
  module: builtin:required-metadata
  settings:
    labels:
      - key: app.kubernetes.io/name
      - key: tier
        values: [frontend, backend, batch-*]
