apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingress
  labels:
    app: ingress
spec:
  selector:
    matchLabels:
      app: ingress
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
  template:
    metadata:
      labels:
        app: ingress
    spec:
      containers:
        - name: controller
          image: registry.example.com/ingress/controller:1.11.2
          args:
            - /nginx-ingress-controller
