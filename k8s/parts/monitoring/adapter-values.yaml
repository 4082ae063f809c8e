# Values for the Helm chart of prometheus-adapter, which hands the queue's length to the autoscalers.
prometheus:
  url: http://prometheus.drover.svc
  port: 9090
rules:
  default: false
  external:
    - seriesQuery: drover_slots_wanted
      resources: {namespaced: false}
      metricsQuery: max by (family) (<<.Series>>{<<.LabelMatchers>>})
