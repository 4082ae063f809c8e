# JVM, ART and device workers, Prometheus and Grafana, with the store in a bucket.
resources:
  - ../../base
  - ../../parts/art-workers
  - ../../parts/devices
  - ../../parts/monitoring
images:
  - {name: drover, newName: registry.example.com/drover, newTag: 0.1.0}
  - {name: drover-devices, newName: registry.example.com/drover-devices, newTag: 0.1.0}
configMapGenerator:
  - {name: settings, namespace: drover, behavior: merge, envs: [settings.env]}
  - {name: settings, namespace: drover-devices, envs: [settings.env]}
patches:
  # The branch `art` has workers of its own.
  - target: {kind: Deployment, labelSelector: drover/family=hotspot}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/args, value: [--allow-builds=main]}
