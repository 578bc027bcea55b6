apiVersion: random.m.crossplane.io/v1alpha1
kind: Password
metadata:
  name: demo
  namespace: default
spec:
  forProvider:
    length: 24
  writeConnectionSecretToRef:
    name: demo-password
