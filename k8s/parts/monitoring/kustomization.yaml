# A Prometheus and a Grafana of Drover's own, for a cluster that has none.
namespace: drover
resources: [prometheus.yaml, grafana.yaml, ../../../grafana]
components: [../hardening]
configMapGenerator:
  - name: prometheus
    files: [scrape.yaml]
