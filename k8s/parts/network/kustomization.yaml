# What holds in each of Drover's namespaces.
resources: [policies.yaml, members.yaml]
