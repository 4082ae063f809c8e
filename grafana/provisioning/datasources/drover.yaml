apiVersion: 1
datasources:
  - name: Drover
    uid: drover
    type: prometheus
    access: proxy
    url: $PROMETHEUS_URL
