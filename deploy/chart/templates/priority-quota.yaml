{{- if hasPrefix "system-" .Values.priorityClassName }}
# GKE admits pods of a system priority class only in a namespace that has a quota for it.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: wasmit
  {{- include "wasmit.metadata" . | nindent 2 }}
spec:
  hard:
    pods: "1000"
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [{{ .Values.priorityClassName | quote }}]}
{{- end }}
