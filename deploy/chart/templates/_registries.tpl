{{/* The Deployment's parts for .Values.registries, which is the argument of each. */}}

{{- define "wasmit.registryArguments" -}}
- --registry-timeout={{ .timeout }}
{{- range .allowed }}
- {{ print "--allowed-registry=" . | quote }}
{{- end }}
{{- range $index, $prefix := keys .trustedKeys | sortAlpha }}
- {{ printf "--trusted-key=%s=/etc/wasmit/registries/key-%d.pub" $prefix $index | quote }}
{{- end }}
{{- range $index, $_ := .pullSecrets }}
- --registry-config=/etc/wasmit/registries/secret-{{ $index }}.json
{{- end }}
{{- if .certificateAuthorities }}
- --registry-ca=/etc/wasmit/registries/ca.crt
{{- end }}
{{- range $prefix, $mirror := .mirrors }}
- {{ printf "--registry-mirror=%s=%s" $prefix $mirror | quote }}
{{- end }}
{{- range .plainHttp }}
- {{ print "--plain-http=" . | quote }}
{{- end }}
{{- end }}

{{/* What /etc/wasmit/registries is projected from. Empty if it would hold nothing. */}}
{{- define "wasmit.registrySources" -}}
{{- if or .trustedKeys .certificateAuthorities }}
- configMap: {name: wasmit-registries}
{{- end }}
{{- range $index, $name := .pullSecrets }}
- secret:
    name: {{ quote $name }}
    items: [{key: .dockerconfigjson, path: secret-{{ $index }}.json}]
{{- end }}
{{- end }}

{{/* wasmit reads keys and certificates as it starts, so a change to them has to roll the pods. */}}
{{- define "wasmit.registryAnnotations" -}}
{{- if or .trustedKeys .certificateAuthorities -}}
checksum/registries: {{ list .trustedKeys .certificateAuthorities | toJson | sha256sum | quote }}
{{- end }}
{{- end }}
