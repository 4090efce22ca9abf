apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: knows an official short name
    object: pod.yaml
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: 'mirror.example.com/hub/library/nginx:1.27'}]
          imagePullSecrets: [{name: mirror}]

  - name: knows an official short name, and only once
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'mirror.example.com/hub/library/nginx:1.27'}]
        imagePullSecrets: [{name: mirror}]
    expect:
      patch: []

  - name: knows a short name with an owner, and adds no tag
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: grafana/loki}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: mirror.example.com/hub/grafana/loki}]
          imagePullSecrets: [{name: mirror}]

  - name: knows Docker Hub's other name
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'index.docker.io/nginx:1'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: 'mirror.example.com/hub/library/nginx:1'}]
          imagePullSecrets: [{name: mirror}]

  - name: keeps the tag and the digest
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx:1.27@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: mirror.example.com/hub/library/nginx:1.27@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
          imagePullSecrets: [{name: mirror}]

  - name: tells a port from a tag
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.internal:5000/app:5000'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: 'mirror.example.com/internal/app:5000'}]
          imagePullSecrets: [{name: mirror}]

  - name: another port is another registry
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.internal:5001/app'}]}
    expect:
      patch: []

  - name: localhost is not Docker Hub
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: localhost/app}]}
    expect:
      patch: []

  - name: a registry that only begins alike is left alone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: docker.io.example.org/app}]}
    expect:
      patch: []

  - name: an excluded image stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'vendor/agent:3'}]}
    expect:
      patch: []

  - name: keeps other pull secrets, and rewrites init containers and image volumes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers: [{name: init, image: busybox}]
        containers: [{name: app, image: quay.io/app}]
        volumes: [{name: model, image: {reference: team/model}}]
        imagePullSecrets: [{name: quay}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          initContainers: [{name: init, image: mirror.example.com/hub/library/busybox}]
          containers: [{name: app, image: quay.io/app}]
          volumes: [{name: model, image: {reference: mirror.example.com/hub/team/model}}]
          imagePullSecrets: [{name: quay}, {name: mirror}]

  - name: a wildcard never prefixes twice
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: image-registry}
        spec:
          module: builtin:image-registry
          settings: {rewrites: [{from: '*', to: mirror.example.com/all}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: quay.io/team/app}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec: {containers: [{name: app, image: mirror.example.com/all/team/app}]}

  - name: a wildcard never prefixes twice, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: image-registry}
        spec:
          module: builtin:image-registry
          settings: {rewrites: [{from: '*', to: mirror.example.com/all}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: mirror.example.com/all/team/app}]}
    expect:
      patch: []

  - name: the longest from wins
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: image-registry}
        spec:
          module: builtin:image-registry
          settings:
            rewrites:
              - {from: quay.io, to: mirror.example.com}
              - {from: quay.io/team, to: quay.io/moved}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: quay.io/team/app}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec: {containers: [{name: app, image: quay.io/moved/app}]}

  - name: the longest from wins, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: image-registry}
        spec:
          module: builtin:image-registry
          settings:
            rewrites:
              - {from: quay.io, to: mirror.example.com}
              - {from: quay.io/team, to: quay.io/moved}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: quay.io/moved/app}]}
    expect:
      patch: []

  - name: a debug container does not escape
    old:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    subResource: ephemeralcontainers
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx}]
        ephemeralContainers: [{name: debug, image: busybox}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: nginx}]
          ephemeralContainers: [{name: debug, image: mirror.example.com/hub/library/busybox}]

  - name: an update has its new image rewritten
    old:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1'}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:2'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: 'mirror.example.com/hub/library/nginx:2'}]

  - name: a pod older than the policy sheds its finalizer with no restart
    old:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        finalizers: [example.com/cleanup]
        deletionTimestamp: '2026-01-01T00:00:00Z'
      spec: {containers: [{name: app, image: nginx}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, deletionTimestamp: '2026-01-01T00:00:00Z'}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []
