# promtool test rules e2e/kafka/monitors/alerts.promtool.yaml
rule_files: [../../../charts/kafka-gatekeeper/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a total names its bounds and offsets, and the alert lasts over a restart
    interval: 1m
    input_series:
      - series: kafka_gatekeeper_monitor_failing{gateway="g", rule="ns/r", monitor="spend", topic="t", owner="a b"}
        values: 1 1 stale
      - series: kafka_gatekeeper_monitor_state{gateway="g", rule="ns/r", monitor="spend", topic="t", owner="a b", kind="sum", state="failing"}
        values: 1 1 stale
      - series: kafka_gatekeeper_monitor_seen{gateway="g", rule="ns/r", monitor="spend", topic="t", owner="a b"}
        values: 0.4 0.4 stale
      - series: kafka_gatekeeper_monitor_expected{gateway="g", rule="ns/r", monitor="spend", topic="t", owner="a b", bound="min"}
        values: 1 1 stale
      - series: kafka_gatekeeper_monitor_offsets{gateway="g", rule="ns/r", monitor="spend", topic="t", owner="a b", part="partition"}
        values: 0 0 stale
      - series: kafka_gatekeeper_monitor_offsets{gateway="g", rule="ns/r", monitor="spend", topic="t", owner="a b", part="begin"}
        values: 12345678901 12345678901 stale
      - series: kafka_gatekeeper_monitor_offsets{gateway="g", rule="ns/r", monitor="spend", topic="t", owner="a b", part="last"}
        values: 12345678999 12345678999 stale
      # A replica that has not yet heard of the failure.
      - series: kafka_gatekeeper_monitor_failing{gateway="g", rule="ns/r", monitor="spend", topic="t", owner="a b", pod="late"}
        values: 0 0 stale
      - series: kafka_gatekeeper_monitor_expected{gateway="g", rule="ns/r", monitor="spend", topic="t", owner="a b", bound="max", pod="late"}
        values: 7 7 stale
      - series: kafka_gatekeeper_operator_info{gateway="g", console_url="https://console"}
        values: 1x9
    alert_rule_test:
      - eval_time: 1m
        alertname: KafkaGatekeeperMonitorFailing
        exp_alerts: &spend
          - exp_labels: {gateway: g, rule: ns/r, monitor: spend, topic: t, owner: a b, severity: critical}
            exp_annotations:
              summary: Monitor spend of ns/r fails for a b on t
              description: >-
                Expected a total of at least 1, and saw 0.4, in multiples of the bound that was passed.
                The console has the amounts. See offsets 12345678901 to 12345678999 of partition 0.
              console_url: https://console/monitors/series?rule=ns%2Fr&monitor=spend&topic=t&owner=a+b
      - {eval_time: 2m, alertname: KafkaGatekeeperMonitorFailing, exp_alerts: *spend}
      - {eval_time: 5m, alertname: KafkaGatekeeperMonitorFailing}

  - name: an alert goes on while its monitor is behind, and ends when a replica finds it healthy
    interval: 1m
    input_series:
      - series: kafka_gatekeeper_monitor_failing{gateway="g", rule="r", monitor="spend", topic="t", owner="a"}
        values: 1 1 0x20
      - series: kafka_gatekeeper_monitor_state{gateway="g", rule="r", monitor="spend", topic="t", owner="a", kind="sum", state="failing"}
        values: 1 1 stale
      - series: kafka_gatekeeper_monitor_expected{gateway="g", rule="r", monitor="spend", topic="t", owner="a", bound="min"}
        values: 1 1 stale
      - series: kafka_gatekeeper_monitor_state{gateway="g", rule="r", monitor="spend", topic="t", owner="a", kind="sum", state="behind"}
        values: _ _ 1x20
      - series: kafka_gatekeeper_monitor_failing{gateway="g", rule="r", monitor="spend", topic="t", owner="a", pod="other"}
        values: _x15 0x5
    alert_rule_test:
      - eval_time: 1m
        alertname: KafkaGatekeeperMonitorFailing
        exp_alerts:
          - exp_labels: &held {gateway: g, rule: r, monitor: spend, topic: t, owner: a, severity: critical}
            exp_annotations:
              summary: Monitor spend of r fails for a on t
              description: Expected a total within its bounds, and saw less. The console has the amounts.
              console_url: ""
      - eval_time: 14m
        alertname: KafkaGatekeeperMonitorFailing
        exp_alerts:
          - exp_labels: *held
            exp_annotations:
              summary: Monitor spend of r fails for a on t
              description: The monitor failed when it last judged. The console says how it stands now.
              console_url: ""
      - {eval_time: 15m, alertname: KafkaGatekeeperMonitorFailing}

  - name: being behind or over budget alerts the operator, and not the owner
    interval: 1m
    input_series:
      - series: kafka_gatekeeper_monitor_failing{gateway="g", rule="r", monitor="alive", topic="t", owner="a"}
        values: 0x9
      - series: kafka_gatekeeper_monitor_state{gateway="g", rule="r", monitor="alive", topic="t", owner="a", state="behind"}
        values: 1x9
      - series: kafka_gatekeeper_monitor_state{gateway="g", rule="r", monitor="once", topic="u", owner="a", state="over budget"}
        values: 1x9
    alert_rule_test:
      - {eval_time: 6m, alertname: KafkaGatekeeperMonitorFailing}
      - {eval_time: 3m, alertname: KafkaGatekeeperMonitorsBehind}
      - eval_time: 6m
        alertname: KafkaGatekeeperMonitorsBehind
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, owner: platform, severity: warning}
            exp_annotations:
              summary: The monitors of t are behind, so a fault there would go unseen
              description: The console's Monitors page names the cause.
      - eval_time: 6m
        alertname: KafkaGatekeeperMonitorOverBudget
        exp_alerts:
          - exp_labels: {gateway: g, rule: r, monitor: once, topic: u, owner: platform, severity: warning}
            exp_annotations:
              summary: Monitor once of r on u needs more memory than is left
              description: Raise auditor.monitorMemoryMiB, and the auditor's memory limit by as much.

  - name: monitors that are gone, keep crashing or cannot store alert the operator
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_monitor_topics{gateway="gone"}', values: 3 stale}
      - {series: 'kafka_gatekeeper_monitor_topics{gateway="had-none"}', values: 0 stale}
      - {series: 'kafka_gatekeeper_monitor_thread_failures_total{gateway="crashing"}', values: 0+1x9}
      - {series: 'kafka_gatekeeper_monitor_thread_failures_total{gateway="crashed-once"}', values: 0 1x9}
      - {series: 'kafka_gatekeeper_monitor_unsaved_topics{gateway="unsaved"}', values: 1x9}
    alert_rule_test:
      - eval_time: 9m
        alertname: KafkaGatekeeperMonitorsStopped
        exp_alerts:
          - exp_labels: {gateway: gone, owner: platform, severity: warning}
            exp_annotations:
              summary: The monitors of gateway gone are down, keep crashing, or cannot store their state
              description: The auditor's log names the cause.
          - exp_labels: {gateway: crashing, owner: platform, severity: warning}
            exp_annotations:
              summary: The monitors of gateway crashing are down, keep crashing, or cannot store their state
              description: The auditor's log names the cause.
          - exp_labels: {gateway: unsaved, owner: platform, severity: warning}
            exp_annotations:
              summary: The monitors of gateway unsaved are down, keep crashing, or cannot store their state
              description: The auditor's log names the cause.
