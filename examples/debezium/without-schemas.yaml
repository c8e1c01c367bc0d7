# Debezium's change events for a PostgreSQL table, as JsonConverter writes them with schemas.enable=false.
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: invoices
  namespace: billing
spec:
  topics: [billing.public.invoices]
  key: {format: json}
  # A delete has no `after`, so its owner is in `before`.
  owner: {keys: [after.team, before.team], default: billing}
  # A tombstone follows each delete.
  tombstones: Allow
  fields:
    - {name: op, type: string, rule: 'it in ["r", "c", "u", "d", "t"]'}
    - {name: source.ts_ms, type: timestamp, formats: [epochMillis]}
    # A truncate has no key.
    - {name: kafka.key.id, type: int, optional: true}
    # The rest of `before` is left alone, so that a bad row can be mended or deleted.
    - {name: before.id, type: int, optional: true}
    # The columns are required only while `after` is not null.
    - {name: after, type: map, nullable: true}
    - {name: after.id, type: int}
    - {name: after.team, type: string}
    - name: after.total
      type: decimal
      formats: [base64]
      scale: 2
      rule: it >= 0
      message: An invoice's total cannot be negative. Issue a credit note
    - {name: after.currency, type: string, formats: [currency]}
    - {name: after.created_at, type: timestamp, formats: [epochMicros]}
    - {name: after.paid_at, type: timestamp, nullable: true}
    - name: after.due_on
      type: date
      formats: [epochDays]
      rule: it >= date(after.created_at)
      message: An invoice cannot be due before the day it was created
    - {name: after.labels, type: map, fromString: true, nullable: true}
  checks:
    - name: has-row
      rule: has(self.after) || !(op in ["r", "c", "u"])
      message: A snapshot, a create and an update need the row in `after`
    - name: key-matches-row
      rule: 'kafka.key.id == (op == "d" ? before.id : after.id)'
      message: The key must be the row's id, or compaction will remove the wrong row
    - name: paid-invoice-is-kept
      rule: op != "d" || !has(before.paid_at)
      message: A paid invoice was deleted
