# Sends each alert to its owner. Replace the webhooks with your Slack, PagerDuty or e-mail settings.
route:
  # An owner that has no route yet, such as a new team or "unknown", ends up here.
  receiver: fallback
  group_by: [alertname, gateway, owner]
  group_wait: 10s
  group_interval: 5m
  repeat_interval: 4h
  routes:
    - receiver: payments
      matchers: ['owner="payments"']
    - receiver: search
      matchers: ['owner=~"search|search-.+"']
    - receiver: finops
      matchers: ['owner="finops"']
    # Alerts about the gateway itself.
    - receiver: platform
      matchers: ['owner="platform"']

receivers:
  - name: fallback
    webhook_configs: [{url: "https://pager.example.com/fallback"}]
  - name: payments
    webhook_configs: [{url: "https://pager.example.com/payments"}]
  - name: search
    webhook_configs: [{url: "https://pager.example.com/search"}]
  - name: finops
    webhook_configs: [{url: "https://pager.example.com/finops"}]
  - name: platform
    webhook_configs: [{url: "https://pager.example.com/platform"}]

# Whoever is paged for a high failure rate needs no second alert for the same records.
inhibit_rules:
  - source_matchers: ['alertname="KafkaGatekeeperFailureRateHigh"']
    target_matchers: ['alertname="KafkaGatekeeperViolations"']
    equal: [gateway, owner, topic]
