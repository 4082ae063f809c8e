# JVM workers and Android emulators, with the store in a bucket.
resources:
  - ../../base
  - ../../parts/emulators
images:
  - {name: drover, newName: registry.example.com/drover, newTag: 0.1.0}
  - {name: drover-emulators, newName: registry.example.com/drover-emulators, newTag: 0.1.0}
configMapGenerator:
  - {name: settings, namespace: drover, behavior: merge, envs: [settings.env]}
  - {name: settings, namespace: drover-emulators, envs: [settings.env]}
