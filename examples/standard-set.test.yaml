apiVersion: wasmit.dev/v1alpha1
kind: TestSuite
policies: [standard-set]
cases:
  - name: fills in only what the pod leaves unset
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {fsGroup: 1}
        dnsConfig: {options: [{name: edns0}]}
        containers:
          - name: app
            image: nginx:1.27
            securityContext: {runAsUser: 7, capabilities: {drop: [NET_RAW]}}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          securityContext:
            fsGroup: 1
            runAsUser: 1000
            seLinuxOptions: &label {user: system_u, role: system_r, type: container_t, level: "s0:c1,c6"}
          dnsConfig: {options: [{name: edns0}, {name: ndots, value: "2"}]}
          containers:
            - name: app
              image: nginx:1.27
              securityContext:
                runAsUser: 7
                capabilities: {drop: [NET_RAW]}
                allowPrivilegeEscalation: false
                seLinuxOptions: *label

  - name: refuses a privileged container
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: nginx, securityContext: {privileged: true}}]}
    expect: {denied: privileged to true}

  - name: refuses a host namespace
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {hostPID: true, containers: [{name: app, image: nginx}]}
    expect: {denied: hostPID}

  - name: refuses another registry
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: quay.io/team/app}]}
    expect: {denied: not from an allowed source}
