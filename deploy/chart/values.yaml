image:
  # Where you pushed the image.
  repository: localhost/wasmit
  # The default is the chart's appVersion. A digest takes the place of the tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# No policy reaches wasmit's namespace, so as a subchart give it one of its own. It has to exist.
namespaceOverride: ""

replicas: 2

webhook:
  # The Service's port.
  port: 443
  timeoutSeconds: 10
  # Namespaces that no policy reaches, besides wasmit's own and kube-system.
  excludeNamespaces: []
  allowKubeSystem: false
  # Note in an annotation on each object which policies changed it.
  annotate: false

# How long a replica that has fallen silent holds up policy changes.
leaseSeconds: 15

# What policies may look up through spec.reads, in every namespace.
# - {apiGroups: [""], resources: [configmaps]}
reads: []

# Where oci:// modules may come from, and who has to have signed them.
registries:
  # Prefixes, such as ghcr.io/acme. Empty allows every registry.
  allowed: []
  # From a prefix, or "*", to cosign public keys as PEM. Modules under it need a signature.
  trustedKeys: {}
  # Names of Secrets of type kubernetes.io/dockerconfigjson, in wasmit's namespace.
  pullSecrets: []
  # Certificates to trust along with the image's, as PEM.
  certificateAuthorities: ""
  # From a prefix to the one to pull from instead.
  mirrors: {}
  # Hosts that may be reached without TLS.
  plainHttp: []
  timeout: 60s

audit:
  # How often the leader audits existing objects, such as 30m or 6h. Empty turns that off.
  interval: 1h
  # What it may list. For any other resource that a policy matches, it reports the rule to add.
  rules:
    - {apiGroups: [""], resources: [pods, podtemplates, replicationcontrollers]}
    - {apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets]}
    - {apiGroups: [batch], resources: [cronjobs, jobs]}

tls:
  certManager:
    # Have cert-manager issue the certificate, in place of wasmit.
    enabled: false
    # An issuer that fills in ca.crt. Without one, the chart makes a CA.
    issuerRef: {}
  # A ConfigMap with the key ca.crt. Only clients with a certificate from that CA can connect.
  clientCAConfigMap: ""

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# The alerts in monitoring/, for the Prometheus Operator.
prometheusRule:
  enabled: false
  labels: {}

# The dashboard in monitoring/, in a ConfigMap that Grafana's sidecar finds by these labels.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

log:
  level: info
  format: json

# The memory limit is also the budget for reviews and guests.
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 512Mi}

podDisruptionBudget:
  enabled: true

priorityClassName: system-cluster-critical
podLabels: {}
podAnnotations: {}
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
