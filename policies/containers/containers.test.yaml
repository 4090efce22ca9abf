apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: gives a container its defaults and the pod their volume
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
              securityContext: {readOnlyRootFilesystem: true}
              volumeMounts: [{name: tmp, mountPath: /tmp}]
          volumes: [{name: tmp, emptyDir: {}}]

  - name: gives a container its defaults and the pod their volume, and only once
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            securityContext: {readOnlyRootFilesystem: true}
            volumeMounts: [{name: tmp, mountPath: /tmp}]
        volumes: [{name: tmp, emptyDir: {}}]
    expect:
      patch: []

  - name: keeps what the container and the pod have
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            securityContext: {readOnlyRootFilesystem: false}
            volumeMounts: [{name: data, mountPath: /data}]
        volumes: [{name: data, emptyDir: {}}, {name: tmp, configMap: {name: tmp}}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: nginx
              securityContext: {readOnlyRootFilesystem: false}
              volumeMounts: [{name: data, mountPath: /data}, {name: tmp, mountPath: /tmp}]
          volumes: [{name: data, emptyDir: {}}, {name: tmp, configMap: {name: tmp}}]

  - name: adds no volume when no container is chosen
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: istio-proxy, image: envoy}]}
    expect:
      patch: []

  - name: a merge replaces a value and keeps the order of a list
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings: {merge: {env: [{name: LANG, value: C}, {name: TZ, value: UTC}]}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            env: [{name: TZ, value: CET}, {name: A, value: a}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: nginx
              env: [{name: TZ, value: UTC}, {name: A, value: a}, {name: LANG, value: C}]

  - name: chooses by type and image
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings:
            merge: {tty: true}
            types: [regular]
            images: [docker.io/library/nginx]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers: [{name: a, image: nginx}]
        containers: [{name: b, image: nginx}, {name: c, image: redis}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          initContainers: [{name: a, image: nginx}]
          containers: [{name: b, image: nginx, tty: true}, {name: c, image: redis}]

  - name: a debug container does not escape, and mounts no volume that the pod lacks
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
          ephemeralContainers:
            - name: debug
              image: busybox
              securityContext: {readOnlyRootFilesystem: true}

  - name: a debug container mounts a volume that the pod has
    old:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx}]
        volumes: [{name: tmp, emptyDir: {}}]
    subResource: ephemeralcontainers
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx}]
        volumes: [{name: tmp, emptyDir: {}}]
        ephemeralContainers: [{name: debug, image: busybox}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: nginx}]
          volumes: [{name: tmp, emptyDir: {}}]
          ephemeralContainers:
            - name: debug
              image: busybox
              securityContext: {readOnlyRootFilesystem: true}
              volumeMounts: [{name: tmp, mountPath: /tmp}]

  - name: a debug container gets no resources or probes
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings:
            defaults:
              workingDir: /app
              resources: {limits: {memory: 1Gi}}
              livenessProbe: {tcpSocket: {port: 80}}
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
          ephemeralContainers: [{name: debug, image: busybox, workingDir: /app}]

  - name: of init containers, only a native sidecar gets a probe
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings: {defaults: {livenessProbe: {tcpSocket: {port: 80}}}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers:
          - {name: a, image: nginx}
          - {name: b, image: nginx, restartPolicy: Always}
        containers: [{name: app, image: nginx}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          initContainers:
            - {name: a, image: nginx}
            - name: b
              image: nginx
              restartPolicy: Always
              livenessProbe: {tcpSocket: {port: 80}}
          containers: [{name: app, image: nginx, livenessProbe: {tcpSocket: {port: 80}}}]

  - name: sets defaults in the pod's spec too
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings:
            defaults: {securityContext: {runAsUser: 1000, runAsNonRoot: true}}
            pod: {defaults: {securityContext: {fsGroup: 2000}}}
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
              securityContext: {runAsUser: 1000, runAsNonRoot: true}
          securityContext: {fsGroup: 2000}

  - name: a Windows pod gets no Linux fields
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings:
            defaults: {securityContext: {runAsUser: 1000, runAsNonRoot: true}}
            pod: {defaults: {securityContext: {fsGroup: 2000}}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}], os: {name: windows}}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: nginx, securityContext: {runAsNonRoot: true}}]
          os: {name: windows}

  - name: a default adds no second handler to a probe
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings:
            defaults:
              livenessProbe: {tcpSocket: {port: 80}}
              securityContext: {seccompProfile: {type: RuntimeDefault}, runAsUser: 1}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            livenessProbe: {httpGet: {port: 80}, periodSeconds: 5}
            securityContext: {seccompProfile: {type: Localhost, localhostProfile: app}}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: nginx
              livenessProbe: {httpGet: {port: 80}, periodSeconds: 5}
              securityContext:
                seccompProfile: {type: Localhost, localhostProfile: app}
                runAsUser: 1

  - name: a default adds no file to a profile of another type
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings:
            defaults:
              livenessProbe: {httpGet: {port: 80}, periodSeconds: 5}
              securityContext: {seccompProfile: {type: Localhost, localhostProfile: app}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            livenessProbe: {tcpSocket: {port: 80}}
            securityContext: {seccompProfile: {type: RuntimeDefault}, runAsUser: 1}
    expect:
      patch: []

  - name: a default profile is set where there is none
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings:
            defaults:
              livenessProbe: {tcpSocket: {port: 80}}
              securityContext: {seccompProfile: {type: RuntimeDefault}, runAsUser: 1}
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
              livenessProbe: {tcpSocket: {port: 80}}
              securityContext: {seccompProfile: {type: RuntimeDefault}, runAsUser: 1}

  - name: a merge leaves nothing of the handler or profile that it replaces
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings:
            merge:
              livenessProbe: {tcpSocket: {port: 80}}
              securityContext: {seccompProfile: {type: RuntimeDefault}, runAsUser: 1}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            livenessProbe: {httpGet: {port: 80}, periodSeconds: 5}
            securityContext: {seccompProfile: {type: Localhost, localhostProfile: app}}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: nginx
              livenessProbe: {tcpSocket: {port: 80}, periodSeconds: 5}
              securityContext: {seccompProfile: {type: RuntimeDefault}, runAsUser: 1}

  - name: a merge leaves nothing of the handler or profile that it replaces, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings:
            merge:
              livenessProbe: {tcpSocket: {port: 80}}
              securityContext: {seccompProfile: {type: RuntimeDefault}, runAsUser: 1}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            livenessProbe: {tcpSocket: {port: 80}, periodSeconds: 5}
            securityContext: {seccompProfile: {type: RuntimeDefault}, runAsUser: 1}
    expect:
      patch: []

  - name: a privileged container is not made invalid by a default
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: containers}
        spec:
          module: builtin:containers
          settings: {defaults: {securityContext: {allowPrivilegeEscalation: false}}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx, securityContext: {privileged: true}}]
    expect:
      patch: []
