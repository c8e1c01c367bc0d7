# CloudEvents 1.0 in structured mode: the value holds the attributes, and the event's own `data`.
# One rule checks every event's attributes, and one rule for each type checks its data.
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: order-events
  namespace: shop
spec:
  topics: [shop.orders]
  owner:
    key: source
    map: {/shop/checkout: checkout, /warehouse/north: logistics}
  tombstones: Deny
  fields:
    - {name: specversion, type: string, rule: it == "1.0"}
    - {name: id, type: string, rule: it != ""}
    - {name: source, type: string, rule: it != ""}
    # No `when` below matches a misspelt type, so it must be caught here.
    - name: type
      type: string
      rule: it in ["com.example.order.placed", "com.example.order.shipped"]
      message: This topic has no such event type
    - {name: time, type: timestamp, optional: true}
    - {name: subject, type: string, optional: true, rule: it != ""}
  monitors:
    - {name: sent-once, unique: {fields: [source, id], window: 1h}}
---
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: order-placed
  namespace: shop
spec:
  topics: [shop.orders]
  when: has(self.type) && self.type == "com.example.order.placed"
  root: data
  owner: {default: checkout}
  fields:
    - {name: orderId, type: string}
    - {name: items, type: list, rule: 'size(it) > 0 && it.map(item, item.sku).unique()'}
    - {name: "items[].sku", type: string}
    - {name: "items[].quantity", type: int, rule: it > 0}
    - {name: "items[].price", type: decimal, rule: it >= 0}
    - name: total
      type: decimal
      rule: it == items.map(item, item.price * item.quantity).sum()
      message: The total must be the sum of the items
---
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: order-shipped
  namespace: shop
spec:
  topics: [shop.orders]
  when: has(self.type) && self.type == "com.example.order.shipped"
  root: data
  owner: {default: logistics}
  fields:
    - {name: orderId, type: string}
    - {name: country, type: string, formats: [country]}
