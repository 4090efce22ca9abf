apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: image-registry
spec:
  module: builtin:image-registry
  settings:
    rewrites:
      - from: docker.io
        to: mirror.example.com/hub
      - from: registry.internal:5000
        to: mirror.example.com/internal
    excludeImages: [docker.io/vendor]
    pullSecret: mirror
