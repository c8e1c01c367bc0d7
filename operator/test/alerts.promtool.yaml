# Run with: promtool test rules operator/test/alerts.promtool.yaml
rule_files: [../../charts/kafka-gatekeeper/files/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: one bad record fires at once, outlives its pod, links to the owner and resolves
    interval: 1m
    input_series:
      - series: kafka_gatekeeper_last_violation_timestamp_seconds{gateway="g", pod="a", topic="t", owner="pay ments"}
        values: _ _ 110 stale
      - series: kafka_gatekeeper_operator_info{gateway="g", console_url="https://console"}
        values: 1x10
    alert_rule_test:
      - {eval_time: 1m, alertname: KafkaGatekeeperViolations}
      - eval_time: 2m
        alertname: KafkaGatekeeperViolations
        exp_alerts: &violation
          - exp_labels: {gateway: g, topic: t, owner: pay ments, severity: warning}
            exp_annotations:
              summary: pay ments has sent bad records to t
              description: The console and the dashboard name the failing checks.
              console_url: https://console/owners/pay%20ments
      - {eval_time: 6m, alertname: KafkaGatekeeperViolations, exp_alerts: *violation}
      - {eval_time: 7m, alertname: KafkaGatekeeperViolations}

  - name: the failure rate counts a new series from zero, and spares the rare, the few and the expired
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_records_total{gateway="g", topic="t", owner="new", result="invalid"}', values: _x9 25x10}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", topic="t", owner="new", result="valid"}', values: _x9 75x10}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", topic="t", owner="rare", result="invalid"}', values: 0+10x20}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", topic="t", owner="rare", result="valid"}', values: 0+1000x20}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", topic="t", owner="few", result="invalid"}', values: _x9 3x10}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", topic="t", owner="_expired", result="invalid"}', values: _x9 500x10}
    alert_rule_test:
      - eval_time: 12m
        alertname: KafkaGatekeeperFailureRateHigh
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, owner: new, severity: critical}
            exp_annotations: {summary: 25% of the records from new to t are bad, console_url: ""}
      - {eval_time: 16m, alertname: KafkaGatekeeperFailureRateHigh}

  - name: where two rules read different owners, each owner's rate is over all of its records
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_records_total{gateway="g", topic="t", owner="web", result="valid"}', values: 0+40x20}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", topic="t", owner="web", result="invalid"}', values: 0+30x20}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", topic="t", owner="legal", result="valid"}', values: 0+0x20}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", topic="t", owner="legal", result="invalid"}', values: 0+30x20}
      - {series: 'kafka_gatekeeper_secondary_records_total{gateway="g", topic="t", owner="web", result="valid"}', values: 0+30x20}
      - {series: 'kafka_gatekeeper_secondary_records_total{gateway="g", topic="t", owner="web", result="invalid"}', values: 0+0x20}
      - {series: 'kafka_gatekeeper_secondary_records_total{gateway="g", topic="t", owner="legal", result="valid"}', values: 0+50x20}
      - {series: 'kafka_gatekeeper_secondary_records_total{gateway="g", topic="t", owner="legal", result="invalid"}', values: 0+20x20}
    alert_rule_test:
      - eval_time: 12m
        alertname: KafkaGatekeeperFailureRateHigh
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, owner: legal, severity: critical}
            exp_annotations: {summary: 50% of the records from legal to t are bad, console_url: ""}
          - exp_labels: {gateway: g, topic: t, owner: web, severity: critical}
            exp_annotations: {summary: 30% of the records from web to t are bad, console_url: ""}

  - name: a rule's threshold applies to the sum of two replicas, for the rule's own time, and outlasts one
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_rule_alert_above_ratio{gateway="g", pod="a", rule="r"}', values: 0.01x8 stale}
      - {series: 'kafka_gatekeeper_rule_alert_for_seconds{gateway="g", pod="a", rule="r"}', values: 600x8 stale}
      - {series: 'kafka_gatekeeper_rule_alert_above_ratio{gateway="g", pod="b", rule="r"}', values: 0.01x80}
      - {series: 'kafka_gatekeeper_rule_alert_for_seconds{gateway="g", pod="b", rule="r"}', values: 600x80}
      # Replica a alone sees both owners above 1%, and at first b sees neither.
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="over", rule="r", result="valid"}', values: 0+96x8 stale}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="over", rule="r", result="invalid"}', values: 0+4x8 stale}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="b", topic="t", owner="over", rule="r", result="valid"}', values: 0+100x8 898+98x11 2076+100x20}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="b", topic="t", owner="over", rule="r", result="invalid"}', values: 0+0x8 2+2x11 24+0x20}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="under", rule="r", result="valid"}', values: 0+9x8 stale}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="under", rule="r", result="invalid"}', values: 0+1x8 stale}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="b", topic="t", owner="under", rule="r", result="valid"}', values: 0+990x40}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="b", topic="t", owner="under", rule="r", result="invalid"}', values: 0+0x40}
    alert_rule_test:
      - {eval_time: 10m, alertname: KafkaGatekeeperRuleThresholdExceeded}
      - eval_time: 15m
        alertname: KafkaGatekeeperRuleThresholdExceeded
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, owner: over, rule: r, severity: warning}
            exp_annotations:
              summary: 2% of the records from over to t break r
              description: That is more than the rule's alert.above. The console and the dashboard name the failing checks.
              console_url: ""
      - {eval_time: 27m, alertname: KafkaGatekeeperRuleThresholdExceeded}

  - name: a threshold's time starts again when the share dips, and ends at the very minute
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_rule_alert_above_ratio{gateway="g", pod="a", rule="r"}', values: 0.01x80}
      - {series: 'kafka_gatekeeper_rule_alert_for_seconds{gateway="g", pod="a", rule="r"}', values: 600x80}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="o", rule="r", result="valid"}', values: 0+90x7 100630+90x30}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="o", rule="r", result="invalid"}', values: 0+10x40}
    alert_rule_test:
      - {eval_time: 11m, alertname: KafkaGatekeeperRuleThresholdExceeded}
      - {eval_time: 22m, alertname: KafkaGatekeeperRuleThresholdExceeded}
      - eval_time: 23m
        alertname: KafkaGatekeeperRuleThresholdExceeded
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, owner: o, rule: r, severity: warning}
            exp_annotations:
              summary: 10% of the records from o to t break r
              description: That is more than the rule's alert.above. The console and the dashboard name the failing checks.
              console_url: ""

  - name: an owner that sends one bad burst is alerted, until an hour has passed
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_rule_alert_above_ratio{gateway="g", pod="a", rule="r"}', values: 0.01x80}
      - {series: 'kafka_gatekeeper_rule_alert_for_seconds{gateway="g", pod="a", rule="r"}', values: 600x80}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="bursty", rule="r", result="valid"}', values: _ 50x80}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="bursty", rule="r", result="invalid"}', values: _ 50x80}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="fine", rule="r", result="valid"}', values: _ 999x80}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="fine", rule="r", result="invalid"}', values: _ 1x80}
    alert_rule_test:
      - {eval_time: 10m, alertname: KafkaGatekeeperRuleThresholdExceeded}
      - eval_time: 11m
        alertname: KafkaGatekeeperRuleThresholdExceeded
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, owner: bursty, rule: r, severity: warning}
            exp_annotations:
              summary: 50% of the records from bursty to t break r
              description: That is more than the rule's alert.above. The console and the dashboard name the failing checks.
              console_url: ""
      - eval_time: 55m
        alertname: KafkaGatekeeperRuleThresholdExceeded
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, owner: bursty, rule: r, severity: warning}
            exp_annotations:
              summary: 50% of the records from bursty to t break r
              description: That is more than the rule's alert.above. The console and the dashboard name the failing checks.
              console_url: ""
      - {eval_time: 62m, alertname: KafkaGatekeeperRuleThresholdExceeded}

  - name: the failure rate leaves out what a threshold allows, but not what other rules find
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_rule_alert_above_ratio{gateway="g", pod="a", rule="r"}', values: 0.3x80}
      - {series: 'kafka_gatekeeper_rule_alert_for_seconds{gateway="g", pod="a", rule="r"}', values: 600x80}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="allowed", rule="r", result="valid"}', values: 0+80x20}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="allowed", rule="r", result="invalid"}', values: 0+20x20}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", pod="a", topic="t", owner="allowed", result="valid"}', values: 0+80x20}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", pod="a", topic="t", owner="allowed", result="invalid"}', values: 0+20x20}
      - {series: 'kafka_gatekeeper_threshold_only_records_total{gateway="g", pod="a", topic="t", owner="allowed"}', values: 0+20x20}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="over", rule="r", result="valid"}', values: 0+50x20}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="over", rule="r", result="invalid"}', values: 0+50x20}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", pod="a", topic="t", owner="over", result="valid"}', values: 0+50x20}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", pod="a", topic="t", owner="over", result="invalid"}', values: 0+50x20}
      - {series: 'kafka_gatekeeper_threshold_only_records_total{gateway="g", pod="a", topic="t", owner="over"}', values: 0+50x20}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="other", rule="r", result="valid"}', values: 0+70x20}
      - {series: 'kafka_gatekeeper_rule_records_total{gateway="g", pod="a", topic="t", owner="other", rule="r", result="invalid"}', values: 0+20x20}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", pod="a", topic="t", owner="other", result="valid"}', values: 0+70x20}
      - {series: 'kafka_gatekeeper_records_total{gateway="g", pod="a", topic="t", owner="other", result="invalid"}', values: 0+30x20}
      - {series: 'kafka_gatekeeper_threshold_only_records_total{gateway="g", pod="a", topic="t", owner="other"}', values: 0+20x20}
    alert_rule_test:
      - eval_time: 10m
        alertname: KafkaGatekeeperFailureRateHigh
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, owner: other, severity: critical}
            exp_annotations: {summary: 10% of the records from other to t are bad, console_url: ""}
      - eval_time: 14m
        alertname: KafkaGatekeeperFailureRateHigh
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, owner: other, severity: critical}
            exp_annotations: {summary: 10% of the records from other to t are bad, console_url: ""}
          - exp_labels: {gateway: g, topic: t, owner: over, severity: critical}
            exp_annotations: {summary: 50% of the records from over to t are bad, console_url: ""}

  - name: an owner is warned of an exemption's end only while it needs it, and has no later one
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_exempt_violations_total{gateway="g", pod="a", topic="t", owner="named", rule="r", check="c", reason="type"}', values: 1+1x99}
      - {series: 'kafka_gatekeeper_exemption_end_timestamp_seconds{gateway="g", pod="a", owner="named", rule="r", check="c"}', values: 7200x99}
      - {series: 'kafka_gatekeeper_exemption_end_timestamp_seconds{gateway="g", pod="b", owner="named", rule="r", check="c"}', values: 7200x99}
      - {series: 'kafka_gatekeeper_exempt_violations_total{gateway="g", pod="a", topic="t", owner="blanket", rule="r", check="c", reason="type"}', values: 1+1x99}
      - {series: 'kafka_gatekeeper_exemption_end_timestamp_seconds{gateway="g", pod="a", owner="blanket", rule="r"}', values: 7200x99}
      - {series: 'kafka_gatekeeper_exempt_violations_total{gateway="g", pod="a", topic="t", owner="extended", rule="r", check="c", reason="type"}', values: 1+1x99}
      - {series: 'kafka_gatekeeper_exemption_end_timestamp_seconds{gateway="g", pod="a", owner="extended", rule="r", check="c"}', values: 7200x99}
      - {series: 'kafka_gatekeeper_exemption_end_timestamp_seconds{gateway="g", pod="a", owner="extended", rule="r"}', values: 999999x99}
      - {series: 'kafka_gatekeeper_exempt_violations_total{gateway="g", pod="a", topic="t", owner="ended", rule="r", check="c", reason="type"}', values: 1x99}
      - {series: 'kafka_gatekeeper_exemption_end_timestamp_seconds{gateway="g", pod="a", owner="ended", rule="r", check="c"}', values: 60x99}
      - {series: 'kafka_gatekeeper_exemption_end_timestamp_seconds{gateway="g", pod="a", owner="ended", rule="r", check="d"}', values: 7200x99}
      - {series: 'kafka_gatekeeper_exemption_end_timestamp_seconds{gateway="g", pod="a", owner="mended", rule="r", check="c"}', values: 7200x99}
    alert_rule_test:
      - {eval_time: 59m, alertname: KafkaGatekeeperExemptionEnding}
      - eval_time: 90m
        alertname: KafkaGatekeeperExemptionEnding
        exp_alerts:
          - exp_labels: {gateway: g, owner: blanket, rule: r, check: c, severity: warning}
            exp_annotations:
              summary: blanket still fails c of r, and its exemption ends in 30m 0s
              description: From then on, these violations are enforced and alerted.
              console_url: ""
          - exp_labels: {gateway: g, owner: named, rule: r, check: c, severity: warning}
            exp_annotations:
              summary: named still fails c of r, and its exemption ends in 30m 0s
              description: From then on, these violations are enforced and alerted.
              console_url: ""

  - name: a refused resource reaches its owner after ten minutes
    interval: 1m
    input_series:
      - series: kafka_gatekeeper_operator_refused_resource{gateway="g", kind="GatekeeperRule", resource="a/b", owner="a", reason="InvalidSpec"}
        values: 1x12
    alert_rule_test:
      - {eval_time: 9m, alertname: KafkaGatekeeperResourceRefused}
      - eval_time: 11m
        alertname: KafkaGatekeeperResourceRefused
        exp_alerts:
          - exp_labels: {gateway: g, kind: GatekeeperRule, resource: a/b, owner: a, reason: InvalidSpec, severity: warning}
            exp_annotations:
              summary: The newest version of GatekeeperRule a/b is not in force
              description: The reason is InvalidSpec. kubectl describe shows the details.

  - name: two auditors raise one alert, which outlasts their restart and resolves on acknowledgement
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_audit_open_findings{gateway="g", pod="a", owner="o", policy="p", topic="t", group="w", verdict="skipped"}', values: _ 1 stale 1 stale}
      - {series: 'kafka_gatekeeper_audit_open_findings{gateway="g", pod="b", owner="o", policy="p", topic="t", group="w", verdict="skipped"}', values: _ 1 stale 1 stale}
      - {series: 'kafka_gatekeeper_audit_stalled_partitions{gateway="g", pod="a", owner="o", policy="p", topic="t", group="w"}', values: _ 3 stale 3 stale}
      - {series: 'kafka_gatekeeper_audit_offsets{gateway="g"}', values: 9 9 stale 9 9}
      - {series: 'kafka_gatekeeper_operator_info{gateway="g", console_url="https://console"}', values: 1x3}
    alert_rule_test:
      - eval_time: 2m
        alertname: KafkaGatekeeperAuditFinding
        exp_alerts:
          - exp_labels: {gateway: g, owner: o, policy: p, topic: t, group: w, verdict: skipped, severity: critical}
            exp_annotations:
              summary: Records of t are skipped for group w
              description: kafka-gatekeeper audit findings names the offsets. The alert resolves when they are acknowledged.
              console_url: https://console/audit
      - eval_time: 1m
        alertname: KafkaGatekeeperGroupStalled
        exp_alerts:
          - exp_labels: {gateway: g, owner: o, policy: p, topic: t, group: w, severity: warning}
            exp_annotations:
              summary: Group w is past its deadline on 3 partitions of t
              console_url: https://console/audit
      - {eval_time: 4m, alertname: KafkaGatekeeperAuditFinding}
      - {eval_time: 4m, alertname: KafkaGatekeeperGroupStalled}

  - name: doubt past the policy's limit names each reason and its remedy, outlasts a restart, and resolves on acknowledgement
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_audit_unverifiable_ratio{gateway="g", pod="a", owner="o", policy="p", topic="t", group="w", reason="bypass"}', values: 0.04x9 stale 0.04x6 stale}
      - {series: 'kafka_gatekeeper_audit_unverifiable_ratio{gateway="g", pod="b", owner="o", policy="p", topic="t", group="w", reason="bypass"}', values: 0.04x9 stale 0.04x6 stale}
      - {series: 'kafka_gatekeeper_audit_unverifiable_ratio{gateway="g", pod="a", owner="o", policy="p", topic="t", group="w", reason="log-gone"}', values: 0.02x9 stale 0.02x6 stale}
      - {series: 'kafka_gatekeeper_audit_unverifiable_ratio{gateway="g", pod="a", owner="o", policy="p", topic="t", group="within", reason="bypass"}', values: 0.04x20}
      - {series: 'kafka_gatekeeper_audit_unverifiable_ratio{gateway="g", pod="b", owner="o", policy="p", topic="t", group="within", reason="bypass"}', values: 0.04x20}
      - {series: 'kafka_gatekeeper_audit_unverifiable_ratio{gateway="g", pod="a", owner="o", policy="p", topic="t", group="passing", reason="blind-window"}', values: 0.5 0.2 0.1 0.01x17}
      - {series: 'kafka_gatekeeper_audit_unverifiable_ratio{gateway="g", pod="a", owner="o", policy="q", topic="off", group="w", reason="bypass"}', values: 1x20}
      - {series: 'kafka_gatekeeper_audit_max_unverifiable_ratio{gateway="g", pod="a", owner="o", policy="p", topic="t"}', values: 0.05x9 stale 0.05x9}
      - {series: 'kafka_gatekeeper_audit_max_unverifiable_ratio{gateway="g", pod="a", owner="o", policy="q", topic="off"}', values: 1x9 stale 1x9}
      - {series: 'kafka_gatekeeper_audit_remedy_info{gateway="g", reason="bypass", remedy="Use the gateway."}', values: 1x20}
      - {series: 'kafka_gatekeeper_audit_remedy_info{gateway="g", reason="log-gone", remedy="Keep records."}', values: 1x20}
      - {series: 'kafka_gatekeeper_audit_history_failing{gateway="g"}', values: 1x20}
      - {series: 'kafka_gatekeeper_audit_history_failing{gateway="healthy"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: KafkaGatekeeperOffsetsUnverifiable}
      - eval_time: 16m
        alertname: KafkaGatekeeperOffsetsUnverifiable
        exp_alerts:
          - exp_labels: {gateway: g, owner: o, policy: p, topic: t, group: w, reason: bypass, severity: warning}
            exp_annotations:
              summary: "4% of the recent offsets of group w on t are unverifiable: bypass"
              description: Use the gateway. The alert resolves when the ranges are acknowledged, with kafka-gatekeeper audit acknowledge --topic and --group.
              console_url: ""
          - exp_labels: {gateway: g, owner: o, policy: p, topic: t, group: w, reason: log-gone, severity: warning}
            exp_annotations:
              summary: "2% of the recent offsets of group w on t are unverifiable: log-gone"
              description: Keep records. The alert resolves when the ranges are acknowledged, with kafka-gatekeeper audit acknowledge --topic and --group.
              console_url: ""
      - {eval_time: 18m, alertname: KafkaGatekeeperOffsetsUnverifiable}
      - eval_time: 16m
        alertname: KafkaGatekeeperAuditHistoryFailing
        exp_alerts:
          - exp_labels: {gateway: g, owner: platform, severity: warning}
            exp_annotations:
              summary: The auditor of gateway g cannot store the daily history
              description: The audit goes on. The auditor's log names the cause, which is often a missing ACL on its topic audit-days.

  - name: an audit that is stuck or absent is reported, and a healthy one is not
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_audit_last_progress_timestamp_seconds{gateway="stuck"}', values: 0x15}
      - {series: 'kafka_gatekeeper_audit_last_progress_timestamp_seconds{gateway="healthy"}', values: 0+60x15}
      - {series: 'kafka_gatekeeper_operator_resources{gateway="healthy", kind="AuditPolicy", state="accepted"}', values: 1x15}
      - {series: 'kafka_gatekeeper_operator_resources{gateway="absent", kind="AuditPolicy", state="accepted"}', values: 1x15}
    alert_rule_test:
      - eval_time: 12m
        alertname: KafkaGatekeeperAuditStopped
        exp_alerts:
          - exp_labels: {gateway: absent, owner: platform, severity: warning}
            exp_annotations: {summary: "The audit of gateway absent is making no progress, so a loss would go unseen"}
          - exp_labels: {gateway: stuck, owner: platform, severity: warning}
            exp_annotations: {summary: "The audit of gateway stuck is making no progress, so a loss would go unseen"}

  - name: a gateway is down when no proxy answers or none is ready, not when one is
    interval: 1m
    input_series:
      - {series: 'up{job="kafka-gatekeeper", component="proxy", gateway="dead", pod="a"}', values: 0x7}
      - {series: 'up{job="kafka-gatekeeper", component="proxy", gateway="unready", pod="a"}', values: 1x7}
      - {series: 'up{job="kafka-gatekeeper", component="proxy", gateway="partly", pod="a"}', values: 0x7}
      - {series: 'up{job="kafka-gatekeeper", component="proxy", gateway="partly", pod="b"}', values: 1x7}
      - {series: 'kafka_gatekeeper_operator_proxies{gateway="unready", state="ready"}', values: 0x7}
      - {series: 'kafka_gatekeeper_operator_leader{gateway="unready"}', values: 1x7}
      - {series: 'kafka_gatekeeper_operator_leader{gateway="partly"}', values: 1x7}
      - {series: 'kafka_gatekeeper_operator_leader{gateway="dead"}', values: 0x7}
    alert_rule_test:
      - eval_time: 2m
        alertname: KafkaGatekeeperDown
        exp_alerts:
          - exp_labels: {gateway: dead, owner: platform, severity: critical}
            exp_annotations: {summary: No proxy is up in gateway dead}
          - exp_labels: {gateway: unready, owner: platform, severity: critical}
            exp_annotations: {summary: No proxy is up in gateway unready}
      - eval_time: 6m
        alertname: KafkaGatekeeperOperatorDown
        exp_alerts:
          - exp_labels: {gateway: dead, owner: platform, severity: warning}
            exp_annotations:
              summary: No operator leads gateway dead
              description: Traffic and checks carry on. Rule changes and new brokers wait.

  - name: a gateway that has vanished is down too
    interval: 1m
    alert_rule_test:
      - eval_time: 2m
        alertname: KafkaGatekeeperDown
        exp_alerts:
          - exp_labels: {job: kafka-gatekeeper, component: proxy, owner: platform, severity: critical}
            exp_annotations: {summary: No proxy is up}

  - name: the first uninspected batch and the first failed dead letter are enough, and resolve
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_uninspected_batches_total{gateway="g", topic="t", reason="too_large"}', values: _ 1x20}
      - {series: 'kafka_gatekeeper_dead_letters_total{gateway="g", topic="t", result="failed"}', values: _ 1x20}
      - {series: 'kafka_gatekeeper_dead_letters_total{gateway="g", topic="fine", result="written"}', values: 1+1x20}
    alert_rule_test:
      - eval_time: 1m
        alertname: KafkaGatekeeperUninspectedBatches
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, reason: too_large, owner: platform, severity: warning}
            exp_annotations: {summary: "Batches for t could not be checked: too_large"}
      - eval_time: 1m
        alertname: KafkaGatekeeperDeadLettersFailing
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, owner: platform, severity: critical}
            exp_annotations: {summary: Dead letters of t are not being written}
      - {eval_time: 15m, alertname: KafkaGatekeeperUninspectedBatches}
      - {eval_time: 15m, alertname: KafkaGatekeeperDeadLettersFailing}

  - name: an outage of the schema registry reaches the platform team, and resolves
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_uninspected_batches_total{gateway="g", topic="t", reason="schema_unavailable"}', values: _ 1x20}
      - {series: 'kafka_gatekeeper_lost_records_total{gateway="g"}', values: 0 7x20}
      - {series: 'kafka_gatekeeper_lost_records_total{gateway="fine"}', values: 0x20}
      - {series: 'kafka_gatekeeper_held_connections{gateway="g"}', values: 0 1 1 1 0x17}
      - {series: 'kafka_gatekeeper_held_connections{gateway="between-scrapes"}', values: 0x20}
      - {series: 'kafka_gatekeeper_holds_total{gateway="between-scrapes", result="closed"}', values: 0 1 2 3x17}
      - {series: 'kafka_gatekeeper_held_connections{gateway="fine"}', values: 0 0 0 1 0x16}
      - {series: 'kafka_gatekeeper_holds_total{gateway="fine", result="resumed"}', values: 0+1x20}
      - {series: 'kafka_gatekeeper_schema_registry_reachable{gateway="g"}', values: 1 0x5 1x13}
      - {series: 'kafka_gatekeeper_schema_registry_reachable{gateway="fine"}', values: 1 0 1x18}
    alert_rule_test:
      - eval_time: 1m
        alertname: KafkaGatekeeperUninspectedBatches
        exp_alerts:
          - exp_labels: {gateway: g, topic: t, reason: schema_unavailable, owner: platform, severity: warning}
            exp_annotations: {summary: "Batches for t could not be checked: schema_unavailable"}
      - eval_time: 1m
        alertname: KafkaGatekeeperRecordsLost
        exp_alerts:
          - exp_labels: {gateway: g, owner: platform, severity: critical}
            exp_annotations:
              summary: Gateway g has dropped records that were sent with acks=0
              description: Their producers do not know. The proxies' logs name the clients, the topics and the cause.
      - eval_time: 3m
        alertname: KafkaGatekeeperProducersHeld
        exp_alerts:
          - exp_labels: {gateway: g, owner: platform, severity: critical}
            exp_annotations:
              summary: Producers wait at gateway g, because an enforcing rule lacks a schema
              description: &held They fail once their delivery.timeout.ms has passed. The proxies' logs name the clients, the topics and the cause.
          - exp_labels: {gateway: between-scrapes, owner: platform, severity: critical}
            exp_annotations:
              summary: Producers wait at gateway between-scrapes, because an enforcing rule lacks a schema
              description: *held
      - eval_time: 3m
        alertname: KafkaGatekeeperSchemaRegistryFailing
        exp_alerts:
          - exp_labels: {gateway: g, owner: platform, severity: warning}
            exp_annotations:
              summary: Gateway g cannot fetch schemas from the registry
              description: Known schemas go on working. The proxies' logs name the cause.
      - {eval_time: 15m, alertname: KafkaGatekeeperRecordsLost}
      - {eval_time: 15m, alertname: KafkaGatekeeperProducersHeld}
      - {eval_time: 15m, alertname: KafkaGatekeeperSchemaRegistryFailing}

  - name: a rule that does not fit its schema is alerted, unless it is soon mended
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_rule_schema_problems{gateway="g", rule="a/costs"}', values: 2x20}
      - {series: 'kafka_gatekeeper_rule_schema_problems{gateway="g", rule="a/mended"}', values: 1x10 stale}
    alert_rule_test:
      - {eval_time: 14m, alertname: KafkaGatekeeperRuleSchemaMismatch}
      - eval_time: 16m
        alertname: KafkaGatekeeperRuleSchemaMismatch
        exp_alerts:
          - exp_labels: {gateway: g, rule: a/costs, owner: platform, severity: warning}
            exp_annotations:
              summary: Rule a/costs does not fit its schema
              description: It is still in force. Its condition SchemaMismatch and the proxies' logs name the place.

  - name: lasting faults of the gateway reach the platform team
    interval: 1m
    input_series:
      - {series: 'kafka_gatekeeper_rules_last_reload_successful{gateway="g", namespace="n", pod="a"}', values: 0x20}
      - {series: 'kafka_gatekeeper_rules_last_reload_successful{gateway="g", namespace="n", pod="b"}', values: 1x20}
      - {series: 'kafka_gatekeeper_unmapped_brokers{gateway="g"}', values: 2x20}
      - {series: 'kafka_gatekeeper_operator_reconciles_total{gateway="g", queue="gateway", result="error"}', values: 0+6x20}
      - {series: 'kafka_gatekeeper_operator_reconciles_total{gateway="g", queue="status", result="error"}', values: 0 1x20}
      - {series: 'kafka_gatekeeper_certificate_expiry_timestamp_seconds{gateway="g", use="server"}', values: 86400x20}
      - {series: 'kafka_gatekeeper_certificate_expiry_timestamp_seconds{gateway="g", use="own"}', values: 864000x20}
      - {series: 'kafka_gatekeeper_audit_unreadable_records_total{gateway="g", kind="snapshot"}', values: 0 1x19}
      - {series: 'kafka_gatekeeper_quarantine_rejecting_topics{gateway="g", reason="CompactedTopic"}', values: 3x20}
      - {series: 'kafka_gatekeeper_quarantine_rejecting_topics{gateway="g", reason="CleanupPolicyUnknown"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: KafkaGatekeeperQuarantineUnavailable}
      - eval_time: 6m
        alertname: KafkaGatekeeperQuarantineUnavailable
        exp_alerts:
          - exp_labels: {gateway: g, reason: CleanupPolicyUnknown, owner: platform, severity: warning}
            exp_annotations:
              summary: "Gateway g refuses bad batches that it should quarantine: CleanupPolicyUnknown"
              description: The status of each rule names its topics and the cure.
      - {eval_time: 0m, alertname: KafkaGatekeeperAuditSnapshotDamaged}
      - eval_time: 2m
        alertname: KafkaGatekeeperAuditSnapshotDamaged
        exp_alerts:
          - exp_labels: {gateway: g, owner: platform, severity: warning}
            exp_annotations: {summary: "The auditor of gateway g left out a damaged snapshot, so earlier verdicts may be missing"}
      - eval_time: 2m
        alertname: KafkaGatekeeperReloadFailed
        exp_alerts:
          - exp_labels: {gateway: g, namespace: n, pod: a, owner: platform, severity: warning}
            exp_annotations: {summary: "a cannot load its newest rules, and keeps the last good ones"}
      - {eval_time: 1m, alertname: KafkaGatekeeperBrokerUnmapped}
      - eval_time: 3m
        alertname: KafkaGatekeeperBrokerUnmapped
        exp_alerts:
          - exp_labels: {gateway: g, owner: platform, severity: critical}
            exp_annotations: {summary: Clients of gateway g cannot reach 2 of the brokers}
      - eval_time: 18m
        alertname: KafkaGatekeeperOperatorFailing
        exp_alerts:
          - exp_labels: {gateway: g, queue: gateway, owner: platform, severity: warning}
            exp_annotations: {summary: The operator of gateway g keeps failing in its gateway queue}
      - eval_time: 18m
        alertname: KafkaGatekeeperCertificateExpiring
        exp_alerts:
          - exp_labels: {gateway: g, use: server, owner: platform, severity: warning}
            exp_annotations: {summary: The server certificate of gateway g expires within three days}
