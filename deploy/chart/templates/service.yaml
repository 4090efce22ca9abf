apiVersion: v1
kind: Service
metadata:
  name: wasmit
  {{- include "wasmit.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "wasmit.labels" . | nindent 4 }}
  ports:
    - {name: webhook, port: {{ .Values.webhook.port }}, targetPort: webhook}
    - {name: metrics, port: 8080, targetPort: metrics}
