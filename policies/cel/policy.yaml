apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: cel
spec:
  module: builtin:cel
  match:
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments]
        operations: [CREATE, UPDATE]
  settings:
    validations:
      - expression: object.spec.replicas <= 10
        messageExpression: '''has '' + string(object.spec.replicas) + '' replicas, and at most 10 are allowed'''
      - expression: containers.all(c, has(c.readinessProbe))
        message: every container needs a readinessProbe
