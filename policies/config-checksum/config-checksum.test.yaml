apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
context: [configmap.yaml]
cases:
  - name: stamps the template
    object: deployment.yaml
    expect:
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata:
              labels: {app: web}
              annotations:
                wasmit.dev/config-checksum: ca633d9e774e50fce588bdb42c1b22956c91ca2f802a310c835966bbc35cf27e
            spec:
              containers:
                - {name: app, image: nginx, envFrom: [{configMapRef: {name: settings}}]}

  - name: stamps the template, and only once
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata:
            labels: {app: web}
            annotations:
              wasmit.dev/config-checksum: ca633d9e774e50fce588bdb42c1b22956c91ca2f802a310c835966bbc35cf27e
          spec:
            containers:
              - {name: app, image: nginx, envFrom: [{configMapRef: {name: settings}}]}
    expect:
      patch: []

  - name: finds a ConfigMap in an env value
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - name: app
                image: nginx
                env:
                  - {name: A, valueFrom: {configMapKeyRef: {name: settings, key: LEVEL}}}
    expect:
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata:
              labels: {app: web}
              annotations:
                wasmit.dev/config-checksum: ca633d9e774e50fce588bdb42c1b22956c91ca2f802a310c835966bbc35cf27e
            spec:
              containers:
                - name: app
                  image: nginx
                  env:
                    - {name: A, valueFrom: {configMapKeyRef: {name: settings, key: LEVEL}}}

  - name: finds a ConfigMap in a volume
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: nginx}]
            volumes: [{name: a, configMap: {name: settings}}]
    expect:
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata:
              labels: {app: web}
              annotations:
                wasmit.dev/config-checksum: ca633d9e774e50fce588bdb42c1b22956c91ca2f802a310c835966bbc35cf27e
            spec:
              containers: [{name: app, image: nginx}]
              volumes: [{name: a, configMap: {name: settings}}]

  - name: finds a ConfigMap in a projected volume
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: nginx}]
            volumes: [{name: a, projected: {sources: [{configMap: {name: settings}}]}}]
    expect:
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata:
              labels: {app: web}
              annotations:
                wasmit.dev/config-checksum: ca633d9e774e50fce588bdb42c1b22956c91ca2f802a310c835966bbc35cf27e
            spec:
              containers: [{name: app, image: nginx}]
              volumes: [{name: a, projected: {sources: [{configMap: {name: settings}}]}}]

  - name: replaces a stale checksum
    context:
      - apiVersion: v1
        kind: ConfigMap
        metadata: {name: other, namespace: shop}
        data: {A: a}
        binaryData: {B: Yg==}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata:
            labels: {app: web}
            annotations:
              wasmit.dev/config-checksum: ca633d9e774e50fce588bdb42c1b22956c91ca2f802a310c835966bbc35cf27e
          spec:
            containers: [{name: app, image: nginx, envFrom: [{configMapRef: {name: other}}]}]
    expect:
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata:
              labels: {app: web}
              annotations:
                wasmit.dev/config-checksum: 779b0249d04ca02f4725bef20c002454d1a0fbed76a62ca2c2f2a43d21ec1a34
            spec:
              containers: [{name: app, image: nginx, envFrom: [{configMapRef: {name: other}}]}]

  - name: warns of a missing ConfigMap, and does not take another namespace's
    context:
      - apiVersion: v1
        kind: ConfigMap
        metadata: {name: other, namespace: lab}
        data: {A: a}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: nginx, envFrom: [{configMapRef: {name: other}}]}]
    expect:
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata:
              labels: {app: web}
              annotations:
                wasmit.dev/config-checksum: 1b67bf7644900f3b16c2419323affc0ec91b0cf295c182876be346f4b9ebe31c
            spec:
              containers: [{name: app, image: nginx, envFrom: [{configMapRef: {name: other}}]}]
      warnings: ['"other" was not found']

  - name: a template with no ConfigMap is left alone
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: says when it may not read ConfigMaps
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: config-checksum}
        spec: {module: 'builtin:config-checksum'}
    object: deployment.yaml
    expect:
      denied: configmaps
