apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
context: [namespace.yaml]
cases:
  - name: copies the Namespace's label
    object: pod.yaml
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop, labels: {team: checkout}}
        spec: {containers: [{name: app, image: nginx}]}

  - name: copies the Namespace's label, and only once
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {team: checkout}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: a default yields to the request
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop, labels: {team: search}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: does nothing where the condition is false
    context:
      - namespace.yaml
      - apiVersion: v1
        kind: Namespace
        metadata: {name: lab, labels: {kubernetes.io/metadata.name: lab}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: lab}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: records the user under a key with a slash, whatever the pod claims
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: set}
        spec:
          module: builtin:set
          settings:
            path: /metadata/annotations/example.com~1creator
            value: request.userInfo.username
    user: ci
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {example.com/creator: admin}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, annotations: {example.com/creator: ci}}
        spec: {containers: [{name: app, image: nginx}]}

  - name: sets a field of each container from another
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: set}
        spec:
          module: builtin:set
          settings:
            forEach: containers
            path: /resources/limits/memory
            value: item.resources.requests.memory
            when: has(item.resources) && has(item.resources.requests) && has(item.resources.requests.memory)
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: a, image: nginx, resources: {requests: {memory: 1Gi}}}
          - {name: b, image: nginx}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: a
              image: nginx
              resources: {requests: {memory: 1Gi}, limits: {memory: 1Gi}}
            - {name: b, image: nginx}

  - name: sets a field of each container from another, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: set}
        spec:
          module: builtin:set
          settings:
            forEach: containers
            path: /resources/limits/memory
            value: item.resources.requests.memory
            when: has(item.resources) && has(item.resources.requests) && has(item.resources.requests.memory)
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: a
            image: nginx
            resources: {requests: {memory: 1Gi}, limits: {memory: 1Gi}}
          - {name: b, image: nginx}
    expect:
      patch: []

  - name: a debug container does not escape
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: set}
        spec:
          module: builtin:set
          settings: {forEach: containers, path: /workingDir, value: '''/'' + item.name'}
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
          ephemeralContainers: [{name: debug, image: busybox, workingDir: /debug}]

  - name: goes through any list
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: set}
        spec:
          module: builtin:set
          settings:
            forEach: /spec/volumes
            when: has(item.emptyDir)
            path: /emptyDir/sizeLimit
            value: '''1Gi'''
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx}]
        volumes: [{name: a, emptyDir: {}}, {name: b, secret: {secretName: b}}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: nginx}]
          volumes:
            - {name: a, emptyDir: {sizeLimit: 1Gi}}
            - {name: b, secret: {secretName: b}}

  - name: null leaves the field alone
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: set}
        spec:
          module: builtin:set
          settings: {path: /metadata/labels/team, value: 'null'}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {team: shop}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: an expression that fails says which one it is
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: set}
        spec:
          module: builtin:set
          settings: {path: /metadata/labels/team, value: object.spec.missing}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      denied: 'value:'
