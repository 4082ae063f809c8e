# Nothing in, and nothing out but DNS, unless another policy allows it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
# HTTPS, except to the link-local range, where clouds hand out the node's credentials.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-store
spec:
  podSelector:
    matchLabels: {drover/uses-store: "true"}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16]}
      ports: [{port: 443}]
---
# Every pod that uses NATS also serves metrics.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: members
spec:
  podSelector:
    matchLabels: {drover/uses-nats: "true"}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector: {}
          podSelector:
            matchLabels: {app.kubernetes.io/name: prometheus}
      ports: [{port: http}]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: drover}
          podSelector:
            matchLabels: {app.kubernetes.io/name: nats}
      ports: [{port: 4222}]
