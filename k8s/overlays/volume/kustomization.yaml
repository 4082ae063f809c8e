# JVM workers, with the store on a volume that all pods share.
namespace: drover
resources: [../../base, store.yaml]
images:
  - {name: drover, newName: registry.example.com/drover, newTag: 0.1.0}
configMapGenerator:
  - {name: settings, behavior: merge, literals: [DROVER_STORE=/store]}
patches:
  - target: {kind: Deployment, labelSelector: drover/uses-store}
    patch: |
      - {op: add, path: /spec/template/spec/volumes/-, value: {name: store, persistentVolumeClaim: {claimName: store}}}
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts/-, value: {name: store, mountPath: /store}}
  - target: {kind: CronJob, labelSelector: drover/uses-store}
    patch: |
      - {op: add, path: /spec/jobTemplate/spec/template/spec/volumes/-, value: {name: store, persistentVolumeClaim: {claimName: store}}}
      - {op: add, path: /spec/jobTemplate/spec/template/spec/containers/0/volumeMounts/-, value: {name: store, mountPath: /store}}
