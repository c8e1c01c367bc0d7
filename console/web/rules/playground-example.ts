export const EXAMPLE_RULE = `apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: orders
spec:
  topics: [shop.orders]
  owner: {key: team, default: shop}
  fields:
    - {name: team, type: string}
    - {name: placedAt, type: timestamp}
    - name: total
      type: double
      rule: total >= 0
      message: An order cannot have a negative total
`;

export const EXAMPLE_RECORDS = `{"team":"web","placedAt":"2025-03-01T09:30:00Z","total":42}
{"team":"app","placedAt":"2025-03-01T09:31:00Z","total":-8}
{"team":"web","placedAt":"yesterday"}
`;
