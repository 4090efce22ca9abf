apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: admits what passes
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 3
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: nginx, readinessProbe: {tcpSocket: {port: 80}}}]
    expect:
      patch: []

  - name: reports every failed validation
    object: deployment.yaml
    expect:
      denied: has 50 replicas, and at most 10 are allowed; every container needs a readinessProbe

  - name: an update of something else passes
    old:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 50
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx}]}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, labels: {team: shop}}
      spec:
        replicas: 50
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: an update of what it checks does not
    old:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 50
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: nginx, readinessProbe: {tcpSocket: {port: 80}}}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 60
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: nginx, readinessProbe: {tcpSocket: {port: 80}}}]
    expect:
      denied: has 60 replicas

  - name: an expression about the request always counts
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: cel}
        spec:
          module: builtin:cel
          settings:
            validations:
              - expression: object.metadata.name != 'web' || request.userInfo.username == 'ci'
    old:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    user: intern
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {a: b}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      denied: failed expression

  - name: a debug container does not escape
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: cel}
        spec:
          module: builtin:cel
          settings:
            validations:
              - {expression: 'containers.all(c, !has(c.tty))', message: no terminals}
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
        ephemeralContainers: [{name: debug, image: busybox, tty: true}]
    expect:
      denied: no terminals

  - name: a pod older than the policy can shed its finalizer
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: cel}
        spec:
          module: builtin:cel
          settings:
            validations:
              - {expression: 'containers.all(c, !has(c.tty))', message: no terminals}
    old:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        finalizers: [example.com/cleanup]
        deletionTimestamp: '2026-01-01T00:00:00Z'
      spec: {containers: [{name: app, image: nginx, tty: true}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, deletionTimestamp: '2026-01-01T00:00:00Z'}
      spec: {containers: [{name: app, image: nginx, tty: true}]}
    expect:
      patch: []

  - name: podSpec is the same for every workload
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: cel}
        spec:
          module: builtin:cel
          match:
            rules:
              - apiGroups: [batch]
                apiVersions: [v1]
                resources: [cronjobs]
                operations: [CREATE, UPDATE]
          settings:
            validations: [{expression: '!has(podSpec.hostPID)', message: no hostPID}]
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: report}
      spec:
        schedule: '@daily'
        jobTemplate:
          spec:
            template:
              spec:
                restartPolicy: Never
                containers: [{name: app, image: nginx}]
                hostPID: true
    expect:
      denied: no hostPID
