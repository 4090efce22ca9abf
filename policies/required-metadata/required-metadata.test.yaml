apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: admits what has them
    object:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        labels: {app: web, app.kubernetes.io/name: web, tier: batch-nightly}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: reports every fault
    object: pod.yaml
    expect:
      denied: the label app.kubernetes.io/name is required; the label tier is "cache", and must be one of

  - name: an empty value does not count
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {app.kubernetes.io/name: '', tier: backend}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      denied: must not be empty

  - name: a workload's template counts
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web, app.kubernetes.io/name: web, tier: batch-nightly}}
          spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: and not its own labels, which its pods do not get
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        labels: {app: web, app.kubernetes.io/name: web, tier: batch-nightly}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx}]}
    expect:
      denied: is required

  - name: target object checks a workload's own metadata
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: required-metadata}
        spec:
          module: builtin:required-metadata
          match:
            rules:
              - apiGroups: [apps]
                apiVersions: [v1]
                resources: [deployments]
                operations: [CREATE, UPDATE]
          settings: {target: object, annotations: [{key: owner, hint: name a team}]}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx}]}
    expect:
      denied: the annotation owner is required (name a team)

  - name: an update cannot remove a label
    old:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        labels: {app: web, app.kubernetes.io/name: web, tier: batch-nightly}
      spec: {containers: [{name: app, image: nginx}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      denied: is required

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
