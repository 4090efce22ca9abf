# A pod's volumes belong to group 2000, unless it names another.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: fs-group
spec:
  module: builtin:containers
  settings:
    pod:
      defaults:
        securityContext:
          fsGroup: 2000
