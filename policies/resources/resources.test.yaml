apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: fills in requests and limits
    object: pod.yaml
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: nginx
              resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 512Mi}}

  - name: fills in requests and limits, and only once
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 512Mi}}
    expect:
      patch: []

  - name: keeps what is set
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            resources: {requests: {cpu: '2', memory: 1Gi}, limits: {memory: 2Gi}}
    expect:
      patch: []

  - name: a default request is lowered to the limit
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: resources}
        spec:
          module: builtin:resources
          match:
            rules:
              - apiGroups: [apps]
                apiVersions: [v1]
                resources: [deployments]
                operations: [CREATE, UPDATE]
          settings: {requests: {cpu: 100m, memory: 256Mi}}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - name: app
                image: nginx
                resources: {limits: {cpu: '1', memory: 64Mi}}
    expect:
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - name: app
                  image: nginx
                  resources:
                    limits: {cpu: '1', memory: 64Mi}
                    requests: {cpu: 100m, memory: 64Mi}

  - name: a default limit is raised to the request
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            resources: {requests: {cpu: '1', memory: 1Gi}}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: nginx
              resources: {requests: {cpu: '1', memory: 1Gi}, limits: {memory: 1Gi}}

  - name: leaves out a resource that the pod sets as a whole
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx}]
        resources: {limits: {memory: 64Mi}}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: nginx, resources: {requests: {cpu: 100m}}}]
          resources: {limits: {memory: 64Mi}}

  - name: two policies never put a request above a limit
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: limits}
        spec: {module: 'builtin:resources', settings: {limits: {memory: 64Mi}}}
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: requests}
        spec: {module: 'builtin:resources', settings: {requests: {memory: 1Gi}}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: nginx
              resources: {limits: {memory: 64Mi}, requests: {memory: 64Mi}}
