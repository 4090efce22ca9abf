apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: removes, merges and defaults
    object: pod.yaml
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
          annotations: {example.com/owner: shop}
          labels: {team: unowned}
        spec: {containers: [{name: app, image: nginx}], enableServiceLinks: false}

  - name: removes, merges and defaults, and only once
    object:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        annotations: {example.com/owner: shop}
        labels: {team: unowned}
      spec: {containers: [{name: app, image: nginx}], enableServiceLinks: false}
    expect:
      patch: []

  - name: a default yields to the request, and a merge does not
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {team: shop}}
      spec: {containers: [{name: app, image: nginx}], enableServiceLinks: true}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {team: shop}}
        spec: {containers: [{name: app, image: nginx}], enableServiceLinks: false}

  - name: a merge neither reorders nor overwrites a list
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            merge:
              spec:
                containers: [{name: a, tty: true}]
                tolerations: [{key: spot, operator: Exists}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: b, image: nginx}, {name: a, image: nginx}]
        tolerations: [{key: gpu, operator: Exists}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: b, image: nginx}, {name: a, image: nginx, tty: true}]
          tolerations: [{key: gpu, operator: Exists}, {key: spot, operator: Exists}]

  - name: a merge neither reorders nor overwrites a list, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            merge:
              spec:
                containers: [{name: a, tty: true}]
                tolerations: [{key: spot, operator: Exists}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: b, image: nginx}, {name: a, image: nginx, tty: true}]
        tolerations: [{key: gpu, operator: Exists}, {key: spot, operator: Exists}]
    expect:
      patch: []

  - name: target podTemplate reaches a CronJob's template
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: [batch]
                apiVersions: [v1]
                resources: [cronjobs]
                operations: [CREATE, UPDATE]
          settings: {target: podTemplate, defaults: {spec: {priorityClassName: batch}}}
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: report}
      spec:
        schedule: '@daily'
        jobTemplate:
          spec:
            template:
              spec: {restartPolicy: Never, containers: [{name: app, image: nginx}]}
    expect:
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
                  priorityClassName: batch

  - name: add of annotations creates the map
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch: [{op: add, path: /metadata/annotations, value: {injected: 'true'}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, annotations: {injected: 'true'}}
        spec: {containers: [{name: app, image: nginx}]}

  - name: add of annotations creates the map, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch: [{op: add, path: /metadata/annotations, value: {injected: 'true'}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {injected: 'true'}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: add of annotations keeps those that are there
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch: [{op: add, path: /metadata/annotations, value: {injected: 'true'}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {owner: shop}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, annotations: {owner: shop, injected: 'true'}}
        spec: {containers: [{name: app, image: nginx}]}

  - name: replace of annotations drops those that are there
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - {op: replace, path: /metadata/annotations, value: {injected: 'true'}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {owner: shop}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, annotations: {injected: 'true'}}
        spec: {containers: [{name: app, image: nginx}]}

  - name: a key with a slash is added under a missing parent
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - op: add
                path: /metadata/labels/app.kubernetes.io~1part-of
                value: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {app.kubernetes.io/part-of: shop}}
        spec: {containers: [{name: app, image: nginx}]}

  - name: a number is a key among labels
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings: {jsonPatch: [{op: add, path: /metadata/labels/0, value: first}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {'0': first}}
        spec: {containers: [{name: app, image: nginx}]}

  - name: removing or moving what is absent is no change
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - {op: remove, path: /spec/affinity/nodeAffinity}
              - {op: remove, path: /spec/hostAliases/0}
              - {op: move, from: /metadata/labels/a, path: /metadata/labels/b}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: appends an argument
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: [apps]
                apiVersions: [v1]
                resources: [deployments]
                operations: [CREATE, UPDATE]
          settings:
            jsonPatch:
              - op: add
                path: /spec/template/spec/containers/0/args/-
                value: --profiling
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx, args: [--v=2]}]}
    expect:
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: app, image: nginx, args: [--v=2, --profiling]}]}

  - name: appends an argument, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: [apps]
                apiVersions: [v1]
                resources: [deployments]
                operations: [CREATE, UPDATE]
          settings:
            jsonPatch:
              - op: add
                path: /spec/template/spec/containers/0/args/-
                value: --profiling
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx, args: [--v=2, --profiling]}]}
    expect:
      patch: []

  - name: appends to a list that is missing
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: [apps]
                apiVersions: [v1]
                resources: [deployments]
                operations: [CREATE, UPDATE]
          settings:
            jsonPatch:
              - op: add
                path: /spec/template/spec/containers/0/args/-
                value: --profiling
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
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: app, image: nginx, args: [--profiling]}]}

  - name: appends again after an update resets the list
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: [apps]
                apiVersions: [v1]
                resources: [deployments]
                operations: [CREATE, UPDATE]
          settings:
            jsonPatch:
              - op: add
                path: /spec/template/spec/containers/0/args/-
                value: --profiling
    old:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx, args: [--v=2, --profiling]}]}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx, args: [--v=2]}]}
    expect:
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: app, image: nginx, args: [--v=2, --profiling]}]}

  - name: adds a flag and its value unless they are there in a row
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - {op: add, path: /spec/containers/0/args/-, value: --tag}
              - {op: add, path: /spec/containers/0/args/-, value: b}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx, args: [--tag, a, b]}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: nginx, args: [--tag, a, b, --tag, b]}]

  - name: adds a flag and its value unless they are there in a row, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - {op: add, path: /spec/containers/0/args/-, value: --tag}
              - {op: add, path: /spec/containers/0/args/-, value: b}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: nginx, args: [--tag, a, b, --tag, b]}]
    expect:
      patch: []

  - name: inserts a row at a position
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - {op: add, path: /spec/containers/0/args/0, value: b}
              - {op: add, path: /spec/containers/0/args/0, value: a}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx, args: [c]}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec: {containers: [{name: app, image: nginx, args: [a, b, c]}]}

  - name: inserts a row at a position, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - {op: add, path: /spec/containers/0/args/0, value: b}
              - {op: add, path: /spec/containers/0/args/0, value: a}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx, args: [a, b, c]}]}
    expect:
      patch: []

  - name: does not add a container again after its image was rewritten
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - op: add
                path: /spec/containers/-
                value: {name: proxy, image: envoy}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: app, image: nginx}
          - {name: proxy, image: mirror.example.com/envoy}
    expect:
      patch: []

  - name: replace with null removes the field
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: [apps]
                apiVersions: [v1]
                resources: [deployments]
                operations: [CREATE, UPDATE]
          settings:
            jsonPatch:
              - {op: replace, path: /spec/strategy/type, value: Recreate}
              - {op: replace, path: /spec/strategy/rollingUpdate, value: null}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          strategy: {type: Recreate}
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: app, image: nginx}]}

  - name: replace with null removes the field, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: [apps]
                apiVersions: [v1]
                resources: [deployments]
                operations: [CREATE, UPDATE]
          settings:
            jsonPatch:
              - {op: replace, path: /spec/strategy/type, value: Recreate}
              - {op: replace, path: /spec/strategy/rollingUpdate, value: null}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        strategy: {type: Recreate}
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: holds a custom resource's field
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: [webapp.my.domain]
                apiVersions: [v1]
                resources: [guestbooks]
                operations: [CREATE, UPDATE]
          settings: {jsonPatch: [{op: replace, path: /spec/foo, value: bar}]}
    object:
      apiVersion: webapp.my.domain/v1
      kind: Guestbook
      metadata: {name: visitors}
      spec: {foo: baz}
    expect:
      object:
        apiVersion: webapp.my.domain/v1
        kind: Guestbook
        metadata: {name: visitors}
        spec: {foo: bar}

  - name: holds a custom resource's field, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: [webapp.my.domain]
                apiVersions: [v1]
                resources: [guestbooks]
                operations: [CREATE, UPDATE]
          settings: {jsonPatch: [{op: replace, path: /spec/foo, value: bar}]}
    object:
      apiVersion: webapp.my.domain/v1
      kind: Guestbook
      metadata: {name: visitors}
      spec: {foo: bar}
    expect:
      patch: []

  - name: a passing test lets the patch apply
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - {op: add, path: /metadata/labels/seen, value: 'true'}
              - {op: test, path: /spec/containers/0/name, value: app}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {seen: 'true'}}
        spec: {containers: [{name: app, image: nginx}]}

  - name: a failing test skips the operations before it too
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - {op: add, path: /metadata/labels/seen, value: 'true'}
              - {op: test, path: /spec/containers/0/name, value: app}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: other, image: nginx}]}
    expect:
      patch: []

  - name: a failing test of an earlier result undoes it
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - {op: copy, from: /metadata/labels/a, path: /metadata/labels/b}
              - {op: test, path: /metadata/labels/b, value: two}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {a: one}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: does not make up a container to write into
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings: {jsonPatch: [{op: add, path: /spec/containers/1/args/-, value: a}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      denied: there is no container at /spec/containers/1

  - name: moves a label
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - {op: move, from: /metadata/labels/owner, path: /metadata/labels/team}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {owner: shop}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {team: shop}}
        spec: {containers: [{name: app, image: nginx}]}

  - name: moves a label, and only once
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE]
          settings:
            jsonPatch:
              - {op: move, from: /metadata/labels/owner, path: /metadata/labels/team}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {team: shop}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: leaves an owned ReplicaSet's template alone, so that no rollout is endless
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: [apps]
                apiVersions: [v1]
                resources: [replicasets]
                operations: [CREATE, UPDATE]
          settings: {target: podTemplate, merge: {spec: {priorityClassName: low}}}
    object:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata:
        name: web
        ownerReferences:
          - apiVersion: apps/v1
            kind: Deployment
            name: web
            uid: 5d1c7a52-0b0e-4c8e-9a51-3f6f4f1d2b10
            controller: true
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []

  - name: a pod older than the policy can shed its finalizer
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: patch}
        spec:
          module: builtin:patch
          match:
            rules:
              - apiGroups: ['']
                apiVersions: [v1]
                resources: [pods]
                operations: [CREATE, UPDATE]
          settings: {merge: {spec: {priorityClassName: low}}}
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
