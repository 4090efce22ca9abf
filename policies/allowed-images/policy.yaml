apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: allowed-images
spec:
  module: builtin:allowed-images
  settings:
    allow: [registry.example.com, docker.io/library, '*.gcr.io/team']
    deny: [registry.example.com/sandbox]
    denyTags: [latest]
