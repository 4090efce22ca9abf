# The standard set's six mutations as the API server's own CEL policies, in the namespace in-tree.
# An apply configuration cannot set an atomic list, so two of them are JSON patches.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: no-privilege-escalation}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  reinvocationPolicy: Never
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{
            initContainers: object.spec.?initContainers.orValue([]).map(c, Object.spec.initContainers{
              name: c.name, securityContext: Object.spec.initContainers.securityContext{
              allowPrivilegeEscalation: c.?securityContext.?allowPrivilegeEscalation.orValue(false)}}),
            containers: object.spec.?containers.orValue([]).map(c, Object.spec.containers{
              name: c.name, securityContext: Object.spec.containers.securityContext{
              allowPrivilegeEscalation: c.?securityContext.?allowPrivilegeEscalation.orValue(false)}})}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: no-privilege-escalation}
spec:
  policyName: no-privilege-escalation
  matchResources:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: in-tree}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: drop-capabilities}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  reinvocationPolicy: Never
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          object.spec.?initContainers.orValue([]).transformList(i, c, !c.?securityContext.?capabilities.hasValue(),
            has(c.securityContext)
              ? JSONPatch{op: "add", path: "/spec/initContainers/" + string(i) + "/securityContext/capabilities", value: {"drop": ["ALL"]}}
              : JSONPatch{op: "add", path: "/spec/initContainers/" + string(i) + "/securityContext", value: {"capabilities": {"drop": ["ALL"]}}}) +
          object.spec.?containers.orValue([]).transformList(i, c, !c.?securityContext.?capabilities.hasValue(),
            has(c.securityContext)
              ? JSONPatch{op: "add", path: "/spec/containers/" + string(i) + "/securityContext/capabilities", value: {"drop": ["ALL"]}}
              : JSONPatch{op: "add", path: "/spec/containers/" + string(i) + "/securityContext", value: {"capabilities": {"drop": ["ALL"]}}})
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: drop-capabilities}
spec:
  policyName: drop-capabilities
  matchResources:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: in-tree}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: run-as-user}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  reinvocationPolicy: Never
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{
            securityContext: Object.spec.securityContext{
              runAsUser: object.spec.?securityContext.?runAsUser.orValue(1000)},
            initContainers: object.spec.?initContainers.orValue([]).map(c, Object.spec.initContainers{
              name: c.name, securityContext: Object.spec.initContainers.securityContext{
              runAsUser: c.?securityContext.?runAsUser.orValue(1000)}}),
            containers: object.spec.?containers.orValue([]).map(c, Object.spec.containers{
              name: c.name, securityContext: Object.spec.containers.securityContext{
              runAsUser: c.?securityContext.?runAsUser.orValue(1000)}})}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: run-as-user}
spec:
  policyName: run-as-user
  matchResources:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: in-tree}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: fs-group}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  reinvocationPolicy: Never
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{
            securityContext: Object.spec.securityContext{
              fsGroup: object.spec.?securityContext.?fsGroup.orValue(2000)}}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: fs-group}
spec:
  policyName: fs-group
  matchResources:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: in-tree}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: selinux-options}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  reinvocationPolicy: Never
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{
            securityContext: Object.spec.securityContext{
              seLinuxOptions: Object.spec.securityContext.seLinuxOptions{
                user: object.spec.?securityContext.?seLinuxOptions.?user.orValue("system_u"),
                role: object.spec.?securityContext.?seLinuxOptions.?role.orValue("system_r"),
                type: object.spec.?securityContext.?seLinuxOptions.?type.orValue("container_t"),
                level: object.spec.?securityContext.?seLinuxOptions.?level.orValue("s0:c1,c6")}},
            initContainers: object.spec.?initContainers.orValue([]).map(c, Object.spec.initContainers{
              name: c.name, securityContext: Object.spec.initContainers.securityContext{
              seLinuxOptions: Object.spec.initContainers.securityContext.seLinuxOptions{
                user: c.?securityContext.?seLinuxOptions.?user.orValue("system_u"),
                role: c.?securityContext.?seLinuxOptions.?role.orValue("system_r"),
                type: c.?securityContext.?seLinuxOptions.?type.orValue("container_t"),
                level: c.?securityContext.?seLinuxOptions.?level.orValue("s0:c1,c6")}}}),
            containers: object.spec.?containers.orValue([]).map(c, Object.spec.containers{
              name: c.name, securityContext: Object.spec.containers.securityContext{
              seLinuxOptions: Object.spec.containers.securityContext.seLinuxOptions{
                user: c.?securityContext.?seLinuxOptions.?user.orValue("system_u"),
                role: c.?securityContext.?seLinuxOptions.?role.orValue("system_r"),
                type: c.?securityContext.?seLinuxOptions.?type.orValue("container_t"),
                level: c.?securityContext.?seLinuxOptions.?level.orValue("s0:c1,c6")}}})}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: selinux-options}
spec:
  policyName: selinux-options
  matchResources:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: in-tree}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: dns-ndots}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  reinvocationPolicy: Never
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          has(object.spec.dnsConfig) ? [] :
            [JSONPatch{op: "add", path: "/spec/dnsConfig", value: {"options": [{"name": "ndots", "value": "2"}]}}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: dns-ndots}
spec:
  policyName: dns-ndots
  matchResources:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: in-tree}}
