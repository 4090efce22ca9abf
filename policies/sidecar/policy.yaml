apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: sidecar
spec:
  module: builtin:sidecar
  settings:
    container:
      name: logs
      image: registry.example.com/log-shipper:2.1
      volumeMounts:
        - name: logs
          mountPath: /logs
    volumes:
      - name: logs
        emptyDir: {}
    native: true
    allowOverrides: [resources]
