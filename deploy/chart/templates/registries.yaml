{{- with .Values.registries }}
{{- if or .trustedKeys .certificateAuthorities }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: wasmit-registries
  {{- include "wasmit.metadata" $ | nindent 2 }}
data:
  {{- range $index, $prefix := keys .trustedKeys | sortAlpha }}
  key-{{ $index }}.pub: {{ get $.Values.registries.trustedKeys $prefix | quote }}
  {{- end }}
  {{- with .certificateAuthorities }}
  ca.crt: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}
