apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [policy.yaml]
cases:
  - name: a pod without a team is unowned
    object: ../pod.yaml
    expect:
      patch:
        - {op: add, path: /metadata/labels/team, value: unowned}

  - name: a pod keeps its team
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {team: shop}}
      spec: {containers: [{name: app, image: nginx}]}
    expect:
      patch: []
