export const EXAMPLE_MONITORS = `apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: costs
spec:
  topics: [billing.costs]
  owner: {key: team, default: finops}
  fields:
    - {name: id, type: string}
    - {name: cost, type: decimal}
  monitors:
    # A source goes quiet.
    - {name: alive, freshness: {within: 15m}, per: owner}
    # An hour is off by more than a factor of 1.4 from the same hour a week before.
    - {name: volume, volume: {window: 1h, change: 0.4}, per: owner}
    - {name: spend, sum: {field: cost, window: 1h, change: 0.4}, per: owner}
    # A batch arrives twice.
    - {name: once, unique: {fields: [id], window: 24h}}
    # A cost is a hundred times the usual high ones.
    - {name: usual-cost, outlier: {field: cost, factor: 100}, per: owner}
`;
