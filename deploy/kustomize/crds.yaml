---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: wasmpolicies.wasmit.dev
spec:
  group: wasmit.dev
  names:
    categories:
    - wasmit
    kind: WasmPolicy
    plural: wasmpolicies
    shortNames:
    - wpol
    singular: wasmpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.module"
      name: Module
      type: string
    - jsonPath: ".status.active.spec.mode"
      name: Mode
      type: string
    - jsonPath: ".spec.priority"
      name: Priority
      type: integer
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: Status
      type: string
    - jsonPath: ".metadata.creationTimestamp"
      name: Age
      type: date
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A WebAssembly module that mutates or validates admission requests.
        properties:
          spec:
            description: A WebAssembly module that mutates or validates admission requests.
            properties:
              failurePolicy:
                description: What a trap, a timeout or a passed limit does to the request.
                enum:
                - Fail
                - Ignore
                type: string
              limits:
                description: What one run may use.
                properties:
                  memory:
                    description: A quantity such as `128Mi`, at most `1Gi`. The default is `64Mi`.
                    nullable: true
                    x-kubernetes-int-or-string: true
                  timeout:
                    description: A duration such as `250ms`, at most `30s`. The default is `1s`.
                    example: 500ms
                    nullable: true
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              match:
                description: The requests that the policy applies to. Without `rules`, the module's own apply.
                properties:
                  excludeNamespaces:
                    description: Never these namespaces, by name or glob.
                    items:
                      type: string
                    type: array
                  matchConditions:
                    description: CEL expressions that all have to be true.
                    items:
                      properties:
                        expression:
                          description: CEL that gives a boolean. It sees `object`, `oldObject`, `request` and `namespaceObject`.
                          type: string
                        name:
                          description: Names the condition in errors and in `wasmit explain`.
                          type: string
                      required:
                      - expression
                      - name
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  namespaceSelector:
                    description: Labels of the request's Namespace. Other cluster-scoped objects always pass.
                    properties:
                      matchExpressions:
                        description: Requirements that all have to hold.
                        items:
                          properties:
                            key:
                              description: The key of the label.
                              type: string
                            operator:
                              description: How the label relates to `values`.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: Needed for `In` and `NotIn`, and empty otherwise.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that have to be there with these values.
                        type: object
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  namespaces:
                    description: Only these namespaces, by name or glob. Objects outside any namespace do not match.
                    items:
                      type: string
                    type: array
                  objectSelector:
                    description: Labels of the object or the old object. Whoever writes the object controls them.
                    properties:
                      matchExpressions:
                        description: Requirements that all have to hold.
                        items:
                          properties:
                            key:
                              description: The key of the label.
                              type: string
                            operator:
                              description: How the label relates to `values`.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: Needed for `In` and `NotIn`, and empty otherwise.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that have to be there with these values.
                        type: object
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  rules:
                    description: Resources and operations. One rule has to match.
                    items:
                      properties:
                        apiGroups:
                          description: "`\"\"` is the core group and `*` is every group."
                          items:
                            type: string
                          type: array
                        apiVersions:
                          description: "`*` is every version."
                          items:
                            type: string
                          type: array
                        operations:
                          description: "`*` is every operation."
                          items:
                            enum:
                            - CREATE
                            - UPDATE
                            - DELETE
                            - CONNECT
                            - "*"
                            type: string
                          type: array
                        resources:
                          description: |-
                            Plural names. `pods/exec` is a subresource, `pods/*` is pods and all their subresources,
                            `*` is every resource without its subresources, and `*/*` is everything.
                          items:
                            type: string
                          type: array
                        scope:
                          description: Whether the rule covers cluster-scoped objects, namespaced ones, or both.
                          enum:
                          - Cluster
                          - Namespaced
                          - "*"
                          type: string
                      required:
                      - apiGroups
                      - apiVersions
                      - operations
                      - resources
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              mode:
                default: enforce
                description: Whether the policy acts, or only reports what it would do.
                enum:
                - enforce
                - warn
                - audit
                type: string
              module:
                description: |-
                  `builtin:NAME`, `oci://host/repository:tag[@digest]`, or, outside a cluster, the path of a
                  `.wasm` file relative to this manifest.
                type: string
              priority:
                default: 0
                description: Lower runs first; higher has the last word. Equal priorities run in order of name.
                format: int32
                type: integer
              reads:
                description: The cluster objects that the module may look up.
                items:
                  description: Permission to look up objects of one resource.
                  properties:
                    apiGroup:
                      default: ""
                      description: Empty for the core group.
                      type: string
                    namespaces:
                      description: Names or globs. Empty means every namespace.
                      items:
                        type: string
                      type: array
                    resource:
                      description: The plural name, such as `configmaps`.
                      type: string
                    selector:
                      description: Only objects with these labels are found.
                      properties:
                        matchExpressions:
                          description: Requirements that all have to hold.
                          items:
                            properties:
                              key:
                                description: The key of the label.
                                type: string
                              operator:
                                description: How the label relates to `values`.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: Needed for `In` and `NotIn`, and empty otherwise.
                                items:
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Labels that have to be there with these values.
                          type: object
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - resource
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              settings:
                description: The module's settings, checked against its schema.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - module
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: Which revision of the policy is in force, and why it is not the current spec if it is not.
            nullable: true
            properties:
              active:
                description: The revision in force. It stays while a newer spec is broken.
                nullable: true
                properties:
                  digest:
                    description: The digest of the module.
                    type: string
                  generation:
                    description: The `metadata.generation` that it was made from.
                    format: int64
                    type: integer
                  id:
                    description: Differs between any two revisions.
                    type: string
                  match:
                    description: What it matches, with the module's rules filled in if the spec gave none.
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                  phases:
                    description: Whether the module mutates, validates or both.
                    items:
                      enum:
                      - mutate
                      - validate
                      type: string
                    type: array
                  spec:
                    description: The spec of that generation.
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - digest
                - generation
                - id
                - match
                - phases
                - spec
                type: object
                x-kubernetes-preserve-unknown-fields: true
              conditions:
                description: |-
                  `Ready` is true once the current spec is in force on every ready replica. `Reachable` is
                  false if the policy matches requests that are never sent to it.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              observedGeneration:
                description: The `metadata.generation` that the conditions describe.
                format: int64
                nullable: true
                type: integer
              pending:
                description: The revision that becomes active once every ready replica has loaded it.
                nullable: true
                properties:
                  digest:
                    description: The digest of the module.
                    type: string
                  generation:
                    description: The `metadata.generation` that it was made from.
                    format: int64
                    type: integer
                  id:
                    description: Differs between any two revisions.
                    type: string
                  match:
                    description: What it matches, with the module's rules filled in if the spec gave none.
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                  phases:
                    description: Whether the module mutates, validates or both.
                    items:
                      enum:
                      - mutate
                      - validate
                      type: string
                    type: array
                  spec:
                    description: The spec of that generation.
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - digest
                - generation
                - id
                - match
                - phases
                - spec
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        title: WasmPolicy
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: wasmpolicyexceptions.wasmit.dev
spec:
  group: wasmit.dev
  names:
    categories:
    - wasmit
    kind: WasmPolicyException
    plural: wasmpolicyexceptions
    shortNames:
    - wpex
    singular: wasmpolicyexception
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.policies"
      name: Policies
      type: string
    - jsonPath: ".spec.expires"
      name: Expires
      type: string
    - jsonPath: ".spec.reason"
      name: Reason
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: Status
      type: string
    - jsonPath: ".metadata.creationTimestamp"
      name: Age
      type: date
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Exempts requests from policies, without editing the policies.
        properties:
          spec:
            description: Exempts requests from policies, without editing the policies.
            properties:
              expires:
                description: When it stops applying, in RFC 3339 form. Without it, never.
                example: "2030-01-31T18:00:00Z"
                format: date-time
                nullable: true
                type: string
              match:
                description: The requests to exempt. Without it, all of them; an empty one is refused.
                nullable: true
                properties:
                  excludeNamespaces:
                    description: Never these namespaces, by name or glob.
                    items:
                      type: string
                    nullable: true
                    type: array
                  matchConditions:
                    description: CEL expressions that all have to be true.
                    items:
                      properties:
                        expression:
                          description: CEL that gives a boolean. It sees `object`, `oldObject`, `request` and `namespaceObject`.
                          type: string
                        name:
                          description: Names the condition in errors and in `wasmit explain`.
                          type: string
                      required:
                      - expression
                      - name
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                    type: array
                  namespaceSelector:
                    description: Labels of the request's Namespace. Other cluster-scoped objects always pass.
                    nullable: true
                    properties:
                      matchExpressions:
                        description: Requirements that all have to hold.
                        items:
                          properties:
                            key:
                              description: The key of the label.
                              type: string
                            operator:
                              description: How the label relates to `values`.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: Needed for `In` and `NotIn`, and empty otherwise.
                              items:
                                type: string
                              nullable: true
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                        type: array
                      matchLabels:
                        additionalProperties:
                          nullable: true
                          type: string
                        description: Labels that have to be there with these values.
                        nullable: true
                        type: object
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  namespaces:
                    description: Only these namespaces, by name or glob. Objects outside any namespace do not match.
                    items:
                      type: string
                    nullable: true
                    type: array
                  objectSelector:
                    description: Labels of the object or the old object. Whoever writes the object controls them.
                    nullable: true
                    properties:
                      matchExpressions:
                        description: Requirements that all have to hold.
                        items:
                          properties:
                            key:
                              description: The key of the label.
                              type: string
                            operator:
                              description: How the label relates to `values`.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: Needed for `In` and `NotIn`, and empty otherwise.
                              items:
                                type: string
                              nullable: true
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                        type: array
                      matchLabels:
                        additionalProperties:
                          nullable: true
                          type: string
                        description: Labels that have to be there with these values.
                        nullable: true
                        type: object
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  rules:
                    description: Resources and operations. One rule has to match.
                    items:
                      properties:
                        apiGroups:
                          description: "`\"\"` is the core group and `*` is every group."
                          items:
                            type: string
                          type: array
                        apiVersions:
                          description: "`*` is every version."
                          items:
                            type: string
                          type: array
                        operations:
                          description: "`*` is every operation."
                          items:
                            enum:
                            - CREATE
                            - UPDATE
                            - DELETE
                            - CONNECT
                            - "*"
                            type: string
                          type: array
                        resources:
                          description: |-
                            Plural names. `pods/exec` is a subresource, `pods/*` is pods and all their subresources,
                            `*` is every resource without its subresources, and `*/*` is everything.
                          items:
                            type: string
                          type: array
                        scope:
                          description: Whether the rule covers cluster-scoped objects, namespaced ones, or both.
                          enum:
                          - Cluster
                          - Namespaced
                          - "*"
                          nullable: true
                          type: string
                      required:
                      - apiGroups
                      - apiVersions
                      - operations
                      - resources
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              policies:
                description: Names of policies, or globs. `*` is all of them.
                items:
                  type: string
                type: array
              reason:
                description: Why the exception exists, for whoever finds it later.
                type: string
            required:
            - policies
            - reason
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: Whether the exception applies.
            nullable: true
            properties:
              conditions:
                description: "`Ready` is false if the exception is invalid or has expired."
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              observedGeneration:
                description: The `metadata.generation` that the conditions describe.
                format: int64
                nullable: true
                type: integer
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        title: WasmPolicyException
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
