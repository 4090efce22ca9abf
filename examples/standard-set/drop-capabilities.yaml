# Containers drop every capability, unless they say which to drop.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: drop-capabilities
spec:
  module: builtin:containers
  settings:
    defaults:
      securityContext:
        capabilities:
          drop: [ALL]
