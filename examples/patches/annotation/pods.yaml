apiVersion: v1
kind: Pod
metadata:
  name: bare
spec:
  containers:
    - {name: app, image: nginx}
---
apiVersion: v1
kind: Pod
metadata:
  name: annotated
  annotations:
    owner: shop
spec:
  containers:
    - {name: app, image: nginx}
