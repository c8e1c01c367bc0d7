name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: {node-version: 24}
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 21}
      - uses: actions/setup-go@v5
        with: {go-version: '1.26', cache: false}
      - uses: mamba-org/setup-micromamba@v2
      - run: make test

  image-and-chart:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: {node-version: 24}
      - uses: azure/setup-helm@v4
      - run: make build
      - run: docker build -t kafka-gatekeeper .
      - run: docker run --rm --read-only kafka-gatekeeper --version
      - run: >-
          helm lint charts/kafka-gatekeeper
          --set kafka.bootstrapServers=kafka:9092 --set image.repository=kafka-gatekeeper
      - run: helm package charts/kafka-gatekeeper
      - uses: actions/upload-artifact@v4
        with: {name: chart, path: 'kafka-gatekeeper-*.tgz'}
