# NATS, the coordinator, JVM workers and the weekly run. An overlay adds the store and names the image.
namespace: drover
resources:
  - namespace.yaml
  - nats.yaml
  - coordinator.yaml
  - weekly.yaml
  - network.yaml
  - ../parts/network
  - ../parts/jvm-workers
components: [../parts/hardening]
configMapGenerator:
  - name: settings
    literals: [DROVER_LOG_FORMAT=json]
  - name: nats
    files: [nats.conf]
  - name: weekly
    files: [campaign.yaml]
