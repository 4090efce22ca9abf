# Containers cannot gain privileges, unless they ask to.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: no-privilege-escalation
spec:
  module: builtin:containers
  settings:
    defaults:
      securityContext:
        allowPrivilegeEscalation: false
