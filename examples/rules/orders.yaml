apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: orders
  namespace: shop
spec:
  topics: ["orders.*"]
  owner: {header: team, default: shop}
  action: Quarantine
  deadLetter: {topic: invalid.orders}
  tombstones: Deny
  fields:
    - {name: OrderId, type: string, rule: has(kafka.key) && kafka.key == OrderId}
    - {name: Placed, type: timestamp, rule: 'Placed <= kafka.timestamp + duration("5m")'}
    - name: Items
      type: list
      rule: size(Items) > 0 && Items.all(item, item.Quantity >= 1)
      message: An order needs items, each with a Quantity of at least 1
