# A record as Kafka Connect's JsonConverter writes it by default: {"schema": …, "payload": …}.
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: payments
  namespace: billing
spec:
  topics: [billing.payments]
  root: payload
  owner: {key: team, default: billing}
  # A column that is added to the source shows up as a violation, before it surprises a sink.
  closed: true
  fields:
    - {name: id, type: string, formats: [uuid]}
    - {name: team, type: string}
    - name: amount
      type: decimal
      formats: [base64]
      scale: 2
      rule: it > 0
      message: A payment's amount must be more than zero
    - {name: currency, type: string, formats: [currency]}
    - {name: paid_at, type: timestamp, formats: [epochMillis]}
    - name: booked_on
      type: date
      formats: [epochDays]
      rule: it >= date(paid_at)
      message: A payment cannot be booked before the day it was paid
    # The converter writes an optional column as null, and never leaves it out.
    - {name: email, type: string, formats: [email], nullable: true}
  checks:
    # The bytes of a decimal do not hold its scale. With another scale, 1.234 would be read as 12.34.
    - name: amount-scale
      rule: self.schema.fields.exists(column, column.field == "amount" && column.parameters.scale == "2")
      message: The scale of amount is no longer 2. Change the rule's scale to match the column's
