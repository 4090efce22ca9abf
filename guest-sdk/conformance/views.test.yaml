# For the SDKs that present the object as an ordinary one. The policy runs each of its scripts on a
# view of `data` and on a plain copy, and warns if they end differently.
apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: a view behaves as an ordinary value does
    user: views
    object: &pod
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: web, image: web}]}
      data:
        map: {a: 1, inner: {b: 2}}
        list: [{name: c, at: 0}, {name: a, at: 1}, {name: b, at: 2}]
    expect:
      patch: []
      warnings: [every script agrees]

  - name: a value that changes after it was assigned reaches the host
    user: late
    object: *pod
    expect:
      patch:
        - {op: add, path: /metadata/labels, value: {team: shop}}

  - name: returning false is no approval
    user: "false"
    object: *pod
    expect:
      denied: has to return
