apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: a pod without annotations gets the map
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: &spec {containers: [{name: app, image: nginx}]}
    expect:
      patch:
        - {op: add, path: /metadata/annotations, value: {injected: "true"}}

  - name: a pod with annotations keeps them
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {owner: shop}}
      spec: *spec
    expect:
      patch:
        - {op: add, path: /metadata/annotations/injected, value: "true"}

  - name: a second time changes nothing
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {owner: shop, injected: "true"}}
      spec: *spec
    expect:
      patch: []
