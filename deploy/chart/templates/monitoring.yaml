{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: wasmit
  namespace: {{ include "wasmit.namespace" . | quote }}
  labels:
    {{- merge (include "wasmit.labels" . | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: wasmit-dashboard
  namespace: {{ include "wasmit.namespace" . | quote }}
  labels:
    {{- merge (include "wasmit.labels" . | fromYaml) .Values.dashboard.labels | toYaml | nindent 4 }}
data:
  wasmit.json: |
    {{- .Files.Get "monitoring/dashboard.json" | nindent 4 }}
{{- end }}
