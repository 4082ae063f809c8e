# Names each pod in DNS, for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: members
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {drover/uses-nats: "true"}
  ports:
    - {name: http, port: 9180}
