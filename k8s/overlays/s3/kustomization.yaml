# JVM workers, with the store in a bucket.
resources: [../../base]
images:
  - {name: drover, newName: registry.example.com/drover, newTag: 0.1.0}
configMapGenerator:
  - {name: settings, namespace: drover, behavior: merge, envs: [settings.env]}
