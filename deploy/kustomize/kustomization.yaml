# crds.yaml and wasmit.yaml are the chart with its default values, written by scripts/render-deploy.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - crds.yaml
  - wasmit.yaml
