{{/* Every object is named wasmit, as the binary expects: a cluster has room for one installation. */}}

{{- define "wasmit.namespace" -}}
{{ .Values.namespaceOverride | default .Release.Namespace }}
{{- end }}

{{/* Nothing here changes with the release or the chart's version, or pods would roll with them. */}}
{{- define "wasmit.labels" -}}
app.kubernetes.io/name: wasmit
{{- end }}

{{- define "wasmit.metadata" -}}
namespace: {{ include "wasmit.namespace" . | quote }}
labels:
  {{- include "wasmit.labels" . | nindent 2 }}
{{- end }}

{{- define "wasmit.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}
