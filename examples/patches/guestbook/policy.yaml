apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: guestbook-foo
spec:
  module: builtin:patch
  match:
    rules:
      - apiGroups: [webapp.my.domain]
        apiVersions: [v1]
        resources: [guestbooks]
        operations: [CREATE, UPDATE]
  settings:
    merge:
      spec:
        foo: bar
