apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: foo becomes bar, and the other fields stay
    object: guestbook.yaml
    expect:
      object: patched.yaml

  - name: a second time changes nothing
    object: patched.yaml
    expect:
      patch: []

  - name: an update cannot change it
    old: patched.yaml
    object: guestbook.yaml
    expect:
      object: patched.yaml
