# Refuses privileged containers.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: no-privileged-containers
spec:
  module: builtin:pod-security
  settings:
    controls: [privileged]
