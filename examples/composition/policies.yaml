# Three policies from three teams. By name the sidecar runs last, after the other two are done.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: mirror
spec:
  module: builtin:image-registry
  settings:
    rewrites:
      - {from: docker.io, to: mirror.example.com}
---
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: non-root
spec:
  module: builtin:containers
  settings:
    defaults:
      securityContext: {runAsNonRoot: true}
---
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: proxy
spec:
  module: builtin:sidecar
  settings:
    container: {name: proxy, image: "envoyproxy/envoy:v1.31"}
