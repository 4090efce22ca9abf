apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: gives a container the default user
    object: pod.yaml
    expect:
      patch:
        - {op: add, path: /spec/containers/0/securityContext, value: {runAsUser: 1000}}

  - name: keeps the user that a container names
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: web, image: web, securityContext: {runAsUser: 2000}}
    expect:
      patch: []

  - name: refuses root
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: web, image: web, securityContext: {runAsUser: 0}}
    expect:
      denied: container web must not run as root
