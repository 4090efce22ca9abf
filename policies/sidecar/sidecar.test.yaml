apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: adds a native sidecar with its volume
    object: pod.yaml
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          initContainers:
            - name: logs
              image: registry.example.com/log-shipper:2.1
              volumeMounts: [{name: logs, mountPath: /logs}]
              restartPolicy: Always
          containers: [{name: app, image: nginx}]
          volumes: [{name: logs, emptyDir: {}}]

  - name: adds a native sidecar with its volume, and only once
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers:
          - name: logs
            image: registry.example.com/log-shipper:2.1
            volumeMounts: [{name: logs, mountPath: /logs}]
            restartPolicy: Always
        containers: [{name: app, image: nginx}]
        volumes: [{name: logs, emptyDir: {}}]
    expect:
      patch: []

  - name: a native sidecar starts before the init containers
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers: [{name: init, image: busybox}]
        containers: [{name: app, image: nginx}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          initContainers:
            - name: logs
              image: registry.example.com/log-shipper:2.1
              volumeMounts: [{name: logs, mountPath: /logs}]
              restartPolicy: Always
            - {name: init, image: busybox}
          containers: [{name: app, image: nginx}]
          volumes: [{name: logs, emptyDir: {}}]

  - name: a container of that name in another list is not doubled
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: logs, image: other}]
        volumes: [{name: logs, emptyDir: {}}]
    expect:
      patch: []

  - name: a pod opts out
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {sidecar.wasmit.dev/logs: 'false'}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: a pod overrides what the policy allows
    object:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        annotations:
          sidecar.wasmit.dev/logs.overrides: '{"resources": {"limits": {"memory": "1Gi"}}}'
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
          annotations:
            sidecar.wasmit.dev/logs.overrides: '{"resources": {"limits": {"memory": "1Gi"}}}'
        spec:
          initContainers:
            - name: logs
              image: registry.example.com/log-shipper:2.1
              volumeMounts: [{name: logs, mountPath: /logs}]
              restartPolicy: Always
              resources: {limits: {memory: 1Gi}}
          containers: [{name: app, image: nginx}]
          volumes: [{name: logs, emptyDir: {}}]

  - name: a pod cannot override anything else
    object:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        annotations: {sidecar.wasmit.dev/logs.overrides: '{"image": "other"}'}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      denied: may not override image

  - name: overrides that are not JSON are denied
    object:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        annotations: {sidecar.wasmit.dev/logs.overrides: memory=1Gi}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      denied: is not a JSON map

  - name: with optIn a pod is left alone until it asks
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: sidecar}
        spec:
          module: builtin:sidecar
          settings: {container: {name: proxy, image: envoy}, inject: optIn, key: mesh}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: a pod opts in by label, and the container goes last
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: sidecar}
        spec:
          module: builtin:sidecar
          settings: {container: {name: proxy, image: envoy}, inject: optIn, key: mesh}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {mesh: 'true'}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {mesh: 'true'}}
        spec: {containers: [{name: app, image: nginx}, {name: proxy, image: envoy}]}

  - name: an unclear choice gets a warning
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: sidecar}
        spec:
          module: builtin:sidecar
          settings: {container: {name: proxy, image: envoy}, inject: optIn, key: mesh}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {mesh: enabled}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []
      warnings: [only "true" or "false" counts]

  - name: with always a pod cannot opt out
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: sidecar}
        spec:
          module: builtin:sidecar
          settings:
            container: {name: proxy, image: envoy}
            inject: always
            key: mesh
            position: first
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {mesh: 'false'}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {mesh: 'false'}}
        spec: {containers: [{name: proxy, image: envoy}, {name: app, image: nginx}]}

  - name: the sidecar is added once, and gets the defaults and the rewrite of earlier policies
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec: {module: 'builtin:containers', settings: {defaults: {tty: true}}}
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: image-registry}
        spec:
          module: builtin:image-registry
          settings: {rewrites: [{from: docker.io, to: mirror.example.com}]}
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: sidecar}
        spec:
          module: builtin:sidecar
          settings: {container: {name: proxy, image: envoy}}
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
            - {name: app, image: mirror.example.com/library/nginx, tty: true}
            - {name: proxy, image: mirror.example.com/library/envoy, tty: true}
