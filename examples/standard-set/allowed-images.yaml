# Refuses images from anywhere but the company's registry and Docker Hub's official library.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: allowed-images
spec:
  module: builtin:allowed-images
  settings:
    allow:
      - registry.example.com
      - docker.io/library
