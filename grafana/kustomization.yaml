# This folder as ConfigMaps, for k8s/parts/monitoring or for your own Prometheus and Grafana.
configMapGenerator:
  - name: alerts
    files: [alerts.yaml]
  - name: dashboards
    files: [dashboards/campaign.json, dashboards/cluster.json]
    options:
      labels: {grafana_dashboard: "1"}
  - name: dashboard-provider
    files: [provisioning/dashboards/drover.yaml]
  - name: datasource
    files: [provisioning/datasources/drover.yaml]
