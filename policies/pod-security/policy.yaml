apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: pod-security
spec:
  module: builtin:pod-security
  settings:
    level: baseline
    exemptions:
      - controls: [hostPathVolumes]
        images: [registry.example.com/log-shipper]
