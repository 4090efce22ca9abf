apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: default-user
spec:
  # scripts/build-policies --test-guests builds it.
  module: ../../../target/guest/default-user.wasm
  settings:
    user: 1000
