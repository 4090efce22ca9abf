apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: the flag is appended
    object: ../ingress.yaml
    expect:
      object: patched.yaml

  - name: a second time changes nothing
    object: patched.yaml
    expect:
      patch: []

  - name: an update that resets the Deployment gets the flag back
    old: patched.yaml
    object: ../ingress.yaml
    expect:
      object: patched.yaml
