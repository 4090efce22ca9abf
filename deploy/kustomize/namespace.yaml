apiVersion: v1
kind: Namespace
metadata:
  name: wasmit
  labels:
    pod-security.kubernetes.io/enforce: restricted
