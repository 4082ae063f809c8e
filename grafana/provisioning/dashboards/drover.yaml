apiVersion: 1
providers:
  - name: drover
    folder: Drover
    type: file
    options:
      path: $DROVER_DASHBOARDS
