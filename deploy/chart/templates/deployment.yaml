{{- $tls := .Values.tls -}}
{{- $registrySources := include "wasmit.registrySources" .Values.registries | trim -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: wasmit
  {{- include "wasmit.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "wasmit.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "wasmit.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with merge (include "wasmit.registryAnnotations" .Values.registries | fromYaml) .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: wasmit
      # The 5 s for which it still accepts after SIGTERM, the longest review, and time to leave.
      terminationGracePeriodSeconds: {{ add .Values.webhook.timeoutSeconds 10 }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "wasmit.labels" $ | nindent 14 }}
        {{- end }}
      {{- range $field := list "priorityClassName" "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: wasmit
          image: {{ include "wasmit.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --cluster
            - --owner=wasmit
            - --namespace=$(POD_NAMESPACE)
            - --identity=$(POD_NAME)
            - --service-port={{ .Values.webhook.port }}
            - --webhook-timeout={{ .Values.webhook.timeoutSeconds }}s
            - --lease-duration={{ .Values.leaseSeconds }}s
            - --log-level={{ .Values.log.level }}
            - --log-format={{ .Values.log.format }}
            {{- with .Values.audit.interval }}
            - --audit-interval={{ . }}
            {{- end }}
            {{- range .Values.webhook.excludeNamespaces }}
            - --exclude-namespace={{ . }}
            {{- end }}
            {{- if .Values.webhook.allowKubeSystem }}
            - --allow-kube-system
            {{- end }}
            {{- if .Values.webhook.annotate }}
            - --annotate
            {{- end }}
            {{- if $tls.certManager.enabled }}
            - --tls-cert=/etc/wasmit/tls/tls.crt
            - --tls-key=/etc/wasmit/tls/tls.key
            - --ca-bundle=/etc/wasmit/tls/ca.crt
            {{- end }}
            {{- if $tls.clientCAConfigMap }}
            - --tls-client-ca=/etc/wasmit/client-ca/ca.crt
            {{- end }}
            {{- include "wasmit.registryArguments" .Values.registries | nindent 12 }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            # A folder that wasmit makes itself, since a volume's own is open to everyone.
            - name: WASMIT_CACHE_DIR
              value: /var/cache/wasmit/modules
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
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
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /var/cache/wasmit}
            {{- if $tls.certManager.enabled }}
            - {name: tls, mountPath: /etc/wasmit/tls, readOnly: true}
            {{- end }}
            {{- if $tls.clientCAConfigMap }}
            - {name: client-ca, mountPath: /etc/wasmit/client-ca, readOnly: true}
            {{- end }}
            {{- if $registrySources }}
            - {name: registries, mountPath: /etc/wasmit/registries, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: cache, emptyDir: {}}
        {{- if $tls.certManager.enabled }}
        - {name: tls, secret: {secretName: wasmit-serving}}
        {{- end }}
        {{- with $tls.clientCAConfigMap }}
        - {name: client-ca, configMap: {name: {{ quote . }}}}
        {{- end }}
        {{- with $registrySources }}
        - name: registries
          projected:
            sources:
              {{- . | nindent 14 }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
