apiVersion: v2
name: kafka-gatekeeper
description: A Kafka gateway that checks every record, names its owner and audits delivery
type: application
version: 0.2.0
appVersion: 0.2.0
# For native sidecars and the preStop sleep action.
kubeVersion: ">=1.30.0-0"
keywords: [kafka, proxy, data-quality, audit]
