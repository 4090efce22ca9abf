---
# Source: wasmit/templates/priority-quota.yaml
# GKE admits pods of a system priority class only in a namespace that has a quota for it.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: wasmit
  namespace: "wasmit"
  labels:
    app.kubernetes.io/name: wasmit
spec:
  hard:
    pods: "1000"
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: ["system-cluster-critical"]}

---
# Source: wasmit/templates/disruption-budget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: wasmit
  namespace: "wasmit"
  labels:
    app.kubernetes.io/name: wasmit
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: wasmit

---
# Source: wasmit/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: wasmit
  namespace: "wasmit"
  labels:
    app.kubernetes.io/name: wasmit
---
# Source: wasmit/templates/rbac.yaml
# It owns the webhook configurations: deleting it removes them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: wasmit
  labels:
    app.kubernetes.io/name: wasmit
rules:
  - apiGroups: [wasmit.dev]
    resources: [wasmpolicies, wasmpolicyexceptions]
    verbs: [list, watch]
  - apiGroups: [wasmit.dev]
    resources: [wasmpolicies/status, wasmpolicyexceptions/status]
    verbs: [update]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [wasmit]
    verbs: [list, watch, create, patch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [wasmit]
    verbs: [list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  - apiGroups: [openreports.io]
    resources: [reports, clusterreports]
    verbs: [list, create, patch, delete]
  - apiGroups: [""]
    resources: ["pods","podtemplates","replicationcontrollers"]
    verbs: [list]
  - apiGroups: ["apps"]
    resources: ["daemonsets","deployments","replicasets","statefulsets"]
    verbs: [list]
  - apiGroups: ["batch"]
    resources: ["cronjobs","jobs"]
    verbs: [list]
---
# Source: wasmit/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: wasmit
  labels:
    app.kubernetes.io/name: wasmit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wasmit}
subjects:
  - {kind: ServiceAccount, name: wasmit, namespace: "wasmit"}
---
# Source: wasmit/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: wasmit
  namespace: "wasmit"
  labels:
    app.kubernetes.io/name: wasmit
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [wasmit-tls]
    verbs: [list, watch, update]
  # RBAC cannot confine a create to one name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
# Source: wasmit/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: wasmit
  namespace: "wasmit"
  labels:
    app.kubernetes.io/name: wasmit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: wasmit}
subjects:
  - {kind: ServiceAccount, name: wasmit, namespace: "wasmit"}

---
# Source: wasmit/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: wasmit
  namespace: "wasmit"
  labels:
    app.kubernetes.io/name: wasmit
spec:
  selector:
    app.kubernetes.io/name: wasmit
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: metrics, port: 8080, targetPort: metrics}

---
# Source: wasmit/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: wasmit
  namespace: "wasmit"
  labels:
    app.kubernetes.io/name: wasmit
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: wasmit
  template:
    metadata:
      labels:
        app.kubernetes.io/name: wasmit
    spec:
      serviceAccountName: wasmit
      # The 5 s for which it still accepts after SIGTERM, the longest review, and time to leave.
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: wasmit
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: wasmit
      priorityClassName: system-cluster-critical
      nodeSelector:
        kubernetes.io/os: linux
      containers:
        - name: wasmit
          image: "localhost/wasmit:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --cluster
            - --owner=wasmit
            - --namespace=$(POD_NAMESPACE)
            - --identity=$(POD_NAME)
            - --service-port=443
            - --webhook-timeout=10s
            - --lease-duration=15s
            - --log-level=info
            - --log-format=json
            - --audit-interval=1h
            - --registry-timeout=60s
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            # A folder that wasmit makes itself, since a volume's own is open to everyone.
            - name: WASMIT_CACHE_DIR
              value: /var/cache/wasmit/modules
          ports:
            - {name: webhook, containerPort: 8443}
            - {name: metrics, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /var/cache/wasmit}
      volumes:
        - {name: cache, emptyDir: {}}
