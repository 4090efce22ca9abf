{{- if .Values.tls.certManager.enabled }}
{{- $issuer := .Values.tls.certManager.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: wasmit-serving
  {{- include "wasmit.metadata" . | nindent 2 }}
spec:
  secretName: wasmit-serving
  dnsNames: [wasmit.{{ include "wasmit.namespace" . }}.svc]
  privateKey: {algorithm: ECDSA}
  issuerRef: {{ $issuer | default (dict "name" "wasmit-ca") | toJson }}
{{- if not $issuer }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: wasmit-ca
  {{- include "wasmit.metadata" . | nindent 2 }}
spec:
  ca: {secretName: wasmit-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: wasmit-ca
  {{- include "wasmit.metadata" . | nindent 2 }}
spec:
  secretName: wasmit-ca
  isCA: true
  commonName: wasmit CA
  duration: 87600h
  # Replicas see a renewal at different times, so the CA has to vouch for both certificates.
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: wasmit-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: wasmit-self-signed
  {{- include "wasmit.metadata" . | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
