apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: admits a container that has them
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

  - name: reports every fault
    object: pod.yaml
    expect:
      denied: container "app" must request cpu; container "app" must have a limit for memory; container "app" has a memory request of 16Gi, above the maximum of 8Gi

  - name: a limit stands for a request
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
              - {name: app, image: nginx, resources: {limits: {cpu: 1, memory: 1Gi}}}
    expect:
      patch: []

  - name: zero does not count
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            resources: {requests: {cpu: '0'}, limits: {memory: 1Gi}}
    expect:
      denied: must request cpu

  - name: the pod's own resources count
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx}]
        resources: {limits: {cpu: '1', memory: 1Gi}}
    expect:
      patch: []

  - name: init containers count
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            initContainers: [{name: init, image: busybox}]
            containers:
              - name: app
                image: nginx
                resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 512Mi}}
    expect:
      denied: init container "init"

  - name: a debug container, which can have none, passes
    old:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 512Mi}}
    subResource: ephemeralcontainers
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 512Mi}}
        ephemeralContainers: [{name: debug, image: busybox}]
    expect:
      patch: []

  - name: a resize does not escape
    old:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 512Mi}}
    subResource: resize
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 9Gi}}
    expect:
      denied: above the maximum

  - name: a pod older than the policy can shed its finalizer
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
