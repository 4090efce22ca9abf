# What every SDK has to do. The policy picks its behaviour by the request's user, reads the object's
# `data`, and reports under `found`.
apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
context:
  - {apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: shop}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: first, namespace: default}, data: {colour: red}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: second, namespace: default}}
cases:
  - name: reads every kind of value
    user: read
    object: &widget
      apiVersion: example.com/v1
      kind: Widget
      metadata: {name: web, namespace: default}
      spec: {template: {spec: {containers: [{name: web, image: web}]}}}
      data:
        text: a
        boolean: true
        number: 42
        nothing: null
        list: [1, 2.5, three]
        map: {b: 1, a: {c: []}}
        named: [{name: first, value: 1}, {name: second, value: 2}]
    expect:
      patch:
        - op: add
          path: /found
          value:
            kinds: [text, boolean, number, "null", items, map, missing]
            text: a
            boolean: true
            number: 42
            keys: [b, a]
            length: 3
            copy: {b: 1, a: {c: []}}
            byIndex: three
            byFields: 2

  - name: reads the request, the old object and the Namespace
    user: request
    object: *widget
    old: {<<: *widget, data: {text: before}}
    expect:
      patch:
        - {op: add, path: /found, value: {operation: UPDATE, old: before, oldContainer: web, team: shop}}

  - name: finds the pod and its containers in a workload
    user: workload
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: nightly}
      spec:
        schedule: 0 0 * * *
        jobTemplate:
          spec:
            template:
              spec:
                restartPolicy: Never
                initContainers: [{name: setup, image: setup}]
                containers: [{name: job, image: job}, {name: own, image: own, workingDir: /own}]
    expect:
      patch:
        - {op: add, path: /spec/jobTemplate/spec/template/metadata, value: {labels: {seen: "yes"}}}
        - {op: add, path: /spec/jobTemplate/spec/template/spec/hostname, value: host}
        - {op: add, path: /spec/jobTemplate/spec/template/spec/initContainers/0/workingDir, value: /init/setup}
        - {op: add, path: /spec/jobTemplate/spec/template/spec/containers/0/workingDir, value: /regular/job}

  - name: makes every kind of edit
    user: edit
    object: *widget
    expect:
      patch:
        - op: replace
          path: /data
          value:
            text: b
            number: 42
            nothing: default
            list: [zero, 1, 2.5, three, four]
            map: {b: 1, a: {c: [], merged: true}, default: 2}
            named: [{name: first, value: 10}, {name: second, value: 2}, {name: third, value: 3}]
            new: {deep: {patched: true}}

  - name: merges into every container
    user: sign
    object: *widget
    expect:
      patch:
        - {op: add, path: /spec/template/spec/containers/0/env, value: [{name: hello, value: signed}]}

  - name: sends only the difference of a typed value
    user: difference
    object: *widget
    expect:
      patch:
        - {op: replace, path: /data/number, value: 43}

  - name: goes on after an edit that the host refuses
    user: refused
    object: *widget
    expect:
      patch: []
      warnings: [only the object under review can be edited]

  - name: takes any key as it is
    user: keys
    object:
      <<: *widget
      data: &odd
        app.kubernetes.io/name: a
        "~1": b
        "": c
        "0": d
        __proto__: e
        constructor: f
        length: g
        toJSON: h
        'quote " and \': i
        ключ: j
    expect:
      patch:
        - {op: add, path: /found, value: *odd}

  - name: keeps text beyond ASCII
    user: text
    object: {<<: *widget, data: {text: "naïve 日本語 🚀 <\"\\\n\t\x01>"}}
    expect:
      patch:
        - {op: add, path: /found, value: "naïve 日本語 🚀 <\"\\\n\t\x01> ✓🦀"}

  - name: keeps integers beyond 2^53
    user: integers
    object:
      <<: *widget
      data: &large {number: 9007199254740993, list: [9223372036854775807, -9007199254740995], text: "9007199254740993"}
    expect:
      patch:
        - {op: add, path: /found, value: {copy: *large, sum: 9007199254740995, setting: 9007199254740993}}

  - name: reads its settings, and their defaults
    user: settings
    object: *widget
    expect:
      patch:
        - {op: add, path: /found, value: {greeting: hello, retries: 3, team: shop}}

  - name: uses the host's library
    user: library
    object: *widget
    expect:
      patch:
        - op: add
          path: /found
          value:
            image: [docker.io, library/nginx, "1.27"]
            value: 0.25
            order: [-1, 0, 1]
            recognised: [false, false, false]
            evaluated: 84

  - name: looks up the cluster objects that it was granted
    user: cluster
    object: *widget
    expect:
      patch:
        - {op: add, path: /found, value: {colour: red, absent: true, all: [first, second]}}
      warnings: [secrets]

  - name: starts from a fresh instance in each phase
    user: fresh
    object: *widget
    expect:
      warnings: [mutate is run 1, validate is run 1]

  - name: denies while mutating
    user: deny
    object: *widget
    expect:
      denied: not today ✋

  - name: denies while validating, with a warning
    user: judge
    object: *widget
    expect:
      denied: no such image
      warnings: [look out ⚠]

  - name: fails with the message of an error
    user: error
    object: *widget
    expect:
      denied: out of luck

  - name: fails with the message of a crash
    user: crash
    object: *widget
    expect:
      denied: boom

  - name: is stopped when its time is up
    user: spin
    policies:
      - apiVersion: wasmit.dev/v1alpha1
        kind: WasmPolicy
        metadata: {name: hasty}
        spec:
          module: policy.wasm
          settings: {greeting: hello, owners: []}
          limits: {timeout: 200ms}
    object: pod.yaml
    expect:
      denied: did not finish within

  # The pod is that of testdata/reviews/pod-large-create.json.
  # Once parsed, the copies exceed the memory limit.
  - name: reclaims memory while it copies a large pod 100 times
    user: garbage
    object: large-pod.json
    expect:
      patch:
        - {op: add, path: /found, value: {copies: 100, first: Pod}}
