apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: admits a plain pod at baseline
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: reports every violation
    object: pod.yaml
    expect:
      denied: the pod must not set hostNetwork to true (hostNamespaces); container "app" must not set securityContext.privileged to true (privileged)

  - name: denies a workload's template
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
                containers: [{name: app, image: nginx, securityContext: {privileged: true}}]
    expect:
      denied: privileged

  - name: exempts a control for an image
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/log-shipper:2.1'}]
        volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect:
      patch: []

  - name: the exemption covers no other control
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/log-shipper:2.1'}]
        hostPID: true
    expect:
      denied: hostPID

  - name: an exempt container does not cover its neighbours
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: logs, image: 'registry.example.com/log-shipper:2.1'}
          - {name: app, image: nginx}
        volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect:
      denied: hostPath volume "logs"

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
        ephemeralContainers: [{name: debug, image: busybox, securityContext: {privileged: true}}]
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
      spec:
        containers: [{name: app, image: nginx, securityContext: {privileged: true}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, deletionTimestamp: '2026-01-01T00:00:00Z'}
      spec:
        containers: [{name: app, image: nginx, securityContext: {privileged: true}}]
    expect:
      patch: []

  - name: an update cannot add a violation
    old:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: nginx, securityContext: {privileged: true}}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: nginx, securityContext: {privileged: true}}]
            hostPID: true
    expect:
      denied: hostPID

  - name: a privileged pod cannot switch to another image
    old:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx, securityContext: {privileged: true}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: busybox, securityContext: {privileged: true}}]
    expect:
      denied: privileged

  - name: restricted asks for more
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: pod-security}
        spec: {module: 'builtin:pod-security', settings: {level: restricted}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      denied: must set securityContext.allowPrivilegeEscalation to false

  - name: admits a restricted pod
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: pod-security}
        spec: {module: 'builtin:pod-security', settings: {level: restricted}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: nginx
            securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
    expect:
      patch: []

  - name: a version allows what its release did
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: pod-security}
        spec: {module: 'builtin:pod-security', settings: {version: v1.32}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx}]
        securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: 4096 87380 6291456}]}
    expect:
      patch: []

  - name: and nothing that came later
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: pod-security}
        spec: {module: 'builtin:pod-security', settings: {version: v1.31}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx}]
        securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: 4096 87380 6291456}]}
    expect:
      denied: net.ipv4.tcp_rmem

  - name: checks only the controls listed
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: pod-security}
        spec:
          module: builtin:pod-security
          settings: {controls: [hostNamespaces]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx, securityContext: {privileged: true}}]
    expect:
      patch: []
