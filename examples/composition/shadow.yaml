apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: read-only-root
spec:
  module: builtin:containers
  mode: warn
  settings:
    defaults:
      securityContext: {readOnlyRootFilesystem: true}
