apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: nats}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchExpressions:
              - {key: kubernetes.io/metadata.name, operator: In, values: [drover, drover-devices, drover-emulators]}
          podSelector:
            matchLabels: {drover/uses-nats: "true"}
      ports: [{port: 4222}]
---
# In from the namespaces that you label, such as an ingress controller's, and out to mail servers.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: coordinator
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: coordinator}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {drover/reads-pages: "true"}
      ports: [{port: http}]
  egress:
    - ports: [{port: 25}, {port: 465}, {port: 587}]
