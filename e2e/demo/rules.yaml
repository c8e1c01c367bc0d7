# The demo's rules. Save a change, and the gateway applies it on open connections. Things to try:
#   - allow credits: remove "rule: Cost >= 0"
#   - keep bad records from consumers: set the action to Quarantine
#   - make a mistake: the last good rules stay in force, and the demo shows why
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: billing, namespace: finops}
spec:
  topics: [billing.costs, billing.avro-costs] # JSON and Avro, under one rule
  owner: {key: Tags.team, default: finops}
  action: Observe # or Mark, Quarantine, Reject
  deadLetter: {topic: billing.invalid}
  samples: {}
  fields:
    - {name: Id, type: int}
    - name: Cost
      type: double
      rule: Cost >= 0
    - name: Currency
      type: string
      rule: Currency.matches("^[A-Z]{3}$")
    - {name: Start, type: timestamp}
    - {name: End, type: timestamp}
    - {name: Tags.team, type: string}
  checks:
    - name: ends-after-start
      rule: End > Start
      message: A charge must end after it starts
---
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: AuditPolicy
metadata: {name: billing, namespace: finops}
spec:
  topics: [billing.costs]
  consumerGroups: [warehouse, invoicing]
  reportEvery: {interval: 1s}
