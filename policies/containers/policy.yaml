apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: containers
spec:
  module: builtin:containers
  settings:
    defaults:
      securityContext:
        readOnlyRootFilesystem: true
      volumeMounts:
        - name: tmp
          mountPath: /tmp
    volumes:
      - name: tmp
        emptyDir: {}
    excludeNames: [istio-*]
