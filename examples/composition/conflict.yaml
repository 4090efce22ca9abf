# A mistake: both force one field, at the same priority.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: always-pull
spec:
  module: builtin:containers
  settings:
    merge: {imagePullPolicy: Always}
---
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: offline
spec:
  module: builtin:containers
  settings:
    merge: {imagePullPolicy: Never}
