apiVersion: random.m.crossplane.io/v1beta1
kind: ClusterProviderConfig
metadata:
  name: default
spec: {}
