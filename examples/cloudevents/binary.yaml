# CloudEvents 1.0 in binary mode: the attributes are `ce_` headers, and the value is the event's data.
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: order-events
  namespace: shop
spec:
  topics: [shop.orders]
  owner:
    header: ce_source
    map: {/shop/checkout: checkout, /warehouse/north: logistics}
  # The data may be in any format, or null.
  schema: {ignore: true}
  checks:
    - name: specversion
      rule: has(kafka.headers.ce_specversion) && kafka.headers.ce_specversion == "1.0"
      message: The header ce_specversion must be 1.0
    - name: id
      rule: has(kafka.headers.ce_id) && kafka.headers.ce_id != ""
      message: An event needs the header ce_id
    - name: source
      rule: has(kafka.headers.ce_source) && kafka.headers.ce_source != ""
      message: An event needs the header ce_source
    # No `when` below matches a misspelt type, so it must be caught here.
    - name: type
      rule: >-
        has(kafka.headers.ce_type)
        && kafka.headers.ce_type in ["com.example.order.placed", "com.example.order.label-printed"]
      message: The header ce_type must name one of this topic's event types
    - name: time
      rule: '!has(kafka.headers.ce_time) || timestamp(kafka.headers.ce_time) <= kafka.timestamp + duration("5m")'
      message: The header ce_time is in the future
---
# A label is a PDF, which this rule never opens.
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: order-placed
  namespace: shop
spec:
  topics: [shop.orders]
  when: has(kafka.headers.ce_type) && kafka.headers.ce_type == "com.example.order.placed"
  owner: {default: checkout}
  tombstones: Deny
  fields:
    - {name: orderId, type: string}
    - {name: items, type: list}
    - {name: "items[].quantity", type: int, rule: it > 0}
    - {name: "items[].price", type: decimal, rule: it >= 0}
    - name: total
      type: decimal
      rule: it == items.map(item, item.price * item.quantity).sum()
      message: The total must be the sum of the items
