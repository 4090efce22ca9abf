# Refuses pods that share the node's network, process or IPC namespace.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: no-host-namespaces
spec:
  module: builtin:pod-security
  settings:
    controls: [hostNamespaces]
