apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: set
spec:
  module: builtin:set
  settings:
    path: /metadata/labels/team
    value: namespaceObject.metadata.labels.team
    when: has(namespaceObject.metadata.labels.team)
    ifUnset: true
