# Workers for the image's JDK and for every registered build.
namePrefix: jvm-
resources: [../workers]
labels:
  - {pairs: {drover/family: hotspot}, includeSelectors: true}
