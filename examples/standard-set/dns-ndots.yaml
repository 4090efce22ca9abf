# Names with two dots skip the DNS search path, unless the pod sets ndots itself.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: dns-ndots
spec:
  module: builtin:patch
  match:
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
  settings:
    defaults:
      spec:
        dnsConfig:
          options:
            - name: ndots
              value: "2"
