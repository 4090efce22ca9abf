# Manifests that leave the API server a lot to fill in. A test compares what it sends to a webhook
# for each with what `wasmit run` shows to policies.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: {name: full, annotations: null, labels: {}}
    spec:
      hostNetwork: true
      tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists}]
      initContainers: [{name: setup, image: "busybox:latest", env: []}]
      containers:
        - name: app
          image: localhost:5000/app
          ports: [{containerPort: 80}]
          env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
          resources: {limits: {cpu: 2, memory: 1Gi}, requests: {memory: 64Mi}}
          livenessProbe: {httpGet: {port: 80}}
      volumes:
        - {name: a, configMap: {name: a}}
        - {name: b, secret: {secretName: b}}
        - {name: c, hostPath: {path: /c}}
        - {name: d}
  - apiVersion: v1
    kind: Pod
    metadata: {generateName: bare-}
    spec: &bare
      automountServiceAccountToken: false
      containers: &containers
        - {name: app, image: "nginx:1.27", resources: {limits: {cpu: 100m}}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec: &workload
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: *bare}
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {<<: *workload, strategy: {type: Recreate}}}
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: web}, spec: *workload}
  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web}, spec: *workload}
  - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {<<: *workload, serviceName: web}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: report}
    spec: &job
      template: {spec: {restartPolicy: Never, containers: *containers}}
  - {apiVersion: batch/v1, kind: CronJob, metadata: {name: report}, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
  - {apiVersion: v1, kind: Secret, metadata: {name: api}, stringData: {token: text}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {key: ""}}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data, finalizers: [kubernetes.io/pvc-protection]}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
