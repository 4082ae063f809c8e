# Workers for the ART builds of the branch `art`.
namespace: drover
namePrefix: art-
resources: [../workers]
components: [../hardening]
labels:
  - {pairs: {drover/family: art}, includeSelectors: true}
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/args, value: [--allow-builds=art]}
      - {op: add, path: /spec/template/spec/nodeSelector, value: {kubernetes.io/arch: amd64}}
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/metrics/0/external/metric/selector/matchLabels/family, value: art}
