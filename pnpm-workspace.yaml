packages:
  - crds
  - packages/*
  - proxy
  - operator
  - auditor
  - e2e
