apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: admits an official short name
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1.27'}]}
    expect:
      patch: []

  - name: admits any repository of a registry
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1'}]}
    expect:
      patch: []

  - name: admits a registry by wildcard
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'eu.gcr.io/team/app:1'}]}
    expect:
      patch: []

  - name: admits a digest with no tag
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
    expect:
      patch: []

  - name: denies Docker Hub's other repositories
    object: pod.yaml
    expect:
      denied: image "someone/miner:1" is not from an allowed source

  - name: denies a registry that only begins alike
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com.example.org/app:1'}]
    expect:
      denied: not from an allowed source

  - name: denies another port
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com:5000/app:1'}]}
    expect:
      denied: not from an allowed source

  - name: denies a repository that only begins alike
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'eu.gcr.io/team-two/app:1'}]}
    expect:
      denied: not from an allowed source

  - name: denies a wildcard's match in the repository
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'example.org/eu.gcr.io/team/app:1'}]}
    expect:
      denied: not from an allowed source

  - name: deny comes before allow
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/sandbox/app:1'}]
    expect:
      denied: denied source

  - name: no tag counts as latest
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      denied: must not use the tag "latest"

  - name: denies what is no image reference
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: Not An Image}]}
    expect:
      denied: not an image reference

  - name: can require a digest
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: allowed-images}
        spec: {module: 'builtin:allowed-images', settings: {requireDigest: true}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1'}]}
    expect:
      denied: pinned by a digest

  - name: denies a workload's template
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: 'quay.io/app:1'}]}
    expect:
      denied: quay.io/app:1

  - name: checks image volumes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'nginx:1'}]
        volumes: [{name: model, image: {reference: 'quay.io/model:1'}}]
    expect:
      denied: volume "model"

  - name: a debug container does not escape
    old:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1'}]}
    subResource: ephemeralcontainers
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'nginx:1'}]
        ephemeralContainers: [{name: debug, image: 'someone/tools:1'}]
    expect:
      denied: ephemeral container "debug"

  - name: a pod older than the policy can shed its finalizer
    old:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        finalizers: [example.com/cleanup]
        deletionTimestamp: '2026-01-01T00:00:00Z'
      spec: {containers: [{name: app, image: 'quay.io/app:1'}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, deletionTimestamp: '2026-01-01T00:00:00Z'}
      spec: {containers: [{name: app, image: 'quay.io/app:1'}]}
    expect:
      patch: []

  - name: but cannot switch to another such image
    old:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'quay.io/app:1'}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'quay.io/app:2'}]}
    expect:
      denied: quay.io/app:2
