apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: host-port-recreate
spec:
  module: builtin:host-port-recreate
