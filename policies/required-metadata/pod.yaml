apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    tier: cache
spec:
  containers:
    - name: app
      image: nginx
