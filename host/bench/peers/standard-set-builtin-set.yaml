# The standard set's six mutations through builtin:set. A policy sets one field, so the two that
# apply to both the pod and its containers take two each.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata: {name: dns-ndots}
spec:
  module: builtin:set
  settings:
    path: /spec/dnsConfig/options
    value: "[{'name': 'ndots', 'value': '2'}]"
    ifUnset: true
---
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata: {name: drop-capabilities}
spec:
  module: builtin:set
  settings:
    forEach: containers
    path: /securityContext/capabilities/drop
    value: "['ALL']"
    ifUnset: true
---
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata: {name: fs-group}
spec:
  module: builtin:set
  settings:
    path: /spec/securityContext/fsGroup
    value: "2000"
    ifUnset: true
---
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata: {name: no-privilege-escalation}
spec:
  module: builtin:set
  settings:
    forEach: containers
    path: /securityContext/allowPrivilegeEscalation
    value: "false"
    ifUnset: true
---
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata: {name: run-as-user}
spec:
  module: builtin:set
  settings:
    forEach: containers
    path: /securityContext/runAsUser
    value: "1000"
    ifUnset: true
---
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata: {name: run-as-user-pod}
spec:
  module: builtin:set
  settings:
    path: /spec/securityContext/runAsUser
    value: "1000"
    ifUnset: true
---
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata: {name: selinux-options}
spec:
  module: builtin:set
  settings:
    forEach: containers
    path: /securityContext/seLinuxOptions
    value: "{'user': 'system_u', 'role': 'system_r', 'type': 'container_t', 'level': 's0:c1,c6'}"
    ifUnset: true
---
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata: {name: selinux-options-pod}
spec:
  module: builtin:set
  settings:
    path: /spec/securityContext/seLinuxOptions
    value: "{'user': 'system_u', 'role': 'system_r', 'type': 'container_t', 'level': 's0:c1,c6'}"
    ifUnset: true
