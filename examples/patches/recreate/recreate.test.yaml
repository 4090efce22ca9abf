apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: a rolling update becomes Recreate
    object: ../ingress.yaml
    expect:
      object: patched.yaml

  - name: a second time changes nothing
    object: patched.yaml
    expect:
      patch: []
