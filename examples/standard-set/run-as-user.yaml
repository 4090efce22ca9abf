# Pods and containers run as user 1000, unless they name another.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: run-as-user
spec:
  module: builtin:containers
  settings:
    defaults:
      securityContext:
        runAsUser: 1000
    pod:
      defaults:
        securityContext:
          runAsUser: 1000
