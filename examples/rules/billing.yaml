apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: billing
  namespace: finops
spec:
  topics: [billing.costs]
  owner: {key: Tags.team, default: finops}
  fields:
    - {name: Id, type: int, rule: Id > 0}
    - {name: Cost, type: double, rule: Cost >= 0}
    - {name: Currency, type: string, rule: 'Currency.matches("^[A-Z]{3}$")'}
    - {name: Start, type: timestamp}
    - {name: End, type: timestamp, optional: true, rule: End > Start}
    - {name: Tags.env, type: string, optional: true, rule: 'Tags.env in ["dev", "prod"]'}
  checks:
    - name: type-needs-resource
      rule: '!has(self.ResourceType) || has(self.ResourceId)'
      message: ResourceType is set on a charge that has no ResourceId
