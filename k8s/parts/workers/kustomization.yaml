# What jvm-workers and art-workers have in common.
resources: [workers.yaml]
