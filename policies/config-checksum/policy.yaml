apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: config-checksum
spec:
  module: builtin:config-checksum
  reads:
    - apiGroup: ''
      resource: configmaps
