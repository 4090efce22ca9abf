apiVersion: v1
kind: Pod
metadata:
  name: web
  annotations:
    example.com/debug: 'true'
    example.com/owner: shop
spec:
  containers:
    - name: app
      image: nginx
