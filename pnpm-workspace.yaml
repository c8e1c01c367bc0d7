packages:
  - crds
  - packages/*
  - proxy
  - operator
  - auditor
  - console
  - cli
  - e2e
patchedDependencies:
  kafkajs@2.2.4: patches/kafkajs@2.2.4.patch
