apiVersion: v2
name: wasmit
description: WebAssembly policies for Kubernetes admission
type: application
version: 0.1.0
appVersion: 0.1.0
# Webhooks have had match conditions by default since 1.28.
kubeVersion: ">=1.28.0-0"
keywords: [admission, policy, webassembly]
