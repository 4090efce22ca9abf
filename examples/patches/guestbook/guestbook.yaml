apiVersion: webapp.my.domain/v1
kind: Guestbook
metadata:
  name: sample
spec:
  foo: anything
  seed: 9007199254740993
