# Prometheus rules. Load this file as it is, or let the chart wrap it in a PrometheusRule. Every
# alert has an `owner` label to route on. Where a line ends in a comment that names a chart value,
# the chart puts that value in place of the default.
groups:
  - name: kafka-gatekeeper-data
    rules:
      # increase() misses the first sample of a series, and new owners start new series all the
      # time, so a series under five minutes old is counted from zero. The owner "_expired" is left
      # out: it collects the totals of idle owners, which are not new traffic.
      #
      # Where rules give a record several owners, records_total has it under only one of them, and
      # secondary_records_total under the others. The label "part" makes "or" keep both series.
      - record: owner_topic_result:kafka_gatekeeper_records:increase5m
        expr: |
          sum by (gateway, owner, topic, result) (
            (max_over_time(kafka_gatekeeper_records_total{owner!="_expired"}[5m]) unless kafka_gatekeeper_records_total offset 5m)
            or increase(kafka_gatekeeper_records_total{owner!="_expired"}[5m])
            or label_replace(
              (max_over_time(kafka_gatekeeper_secondary_records_total{owner!="_expired"}[5m]) unless kafka_gatekeeper_secondary_records_total offset 5m)
              or increase(kafka_gatekeeper_secondary_records_total{owner!="_expired"}[5m]),
              "part", "secondary", "", ""
            )
          )

      # A rule with `alert` has a threshold of its own, which the proxies export. Its violations do
      # not move last_violation_timestamp_seconds, and are judged by the next four rules instead.
      - record: owner_topic_rule_result:kafka_gatekeeper_rule_records:increase5m
        expr: |
          sum by (gateway, owner, topic, rule, result) (
            (max_over_time(kafka_gatekeeper_rule_records_total[5m]) unless kafka_gatekeeper_rule_records_total offset 5m)
            or increase(kafka_gatekeeper_rule_records_total[5m])
          )

      # An owner that has sent nothing for five minutes is judged by its last hour. Otherwise a
      # producer that sends in bursts would never stay above a threshold for long enough.
      - record: owner_topic_rule:kafka_gatekeeper_rule_invalid:ratio
        expr: |
          sum without (result) (owner_topic_rule_result:kafka_gatekeeper_rule_records:increase5m{result="invalid"})
          / (sum without (result) (owner_topic_rule_result:kafka_gatekeeper_rule_records:increase5m) > 0)
          or
          sum by (gateway, owner, topic, rule) (
            (max_over_time(kafka_gatekeeper_rule_records_total{result="invalid"}[1h]) unless kafka_gatekeeper_rule_records_total offset 1h)
            or increase(kafka_gatekeeper_rule_records_total{result="invalid"}[1h])
          ) / (sum by (gateway, owner, topic, rule) (
            (max_over_time(kafka_gatekeeper_rule_records_total[1h]) unless kafka_gatekeeper_rule_records_total offset 1h)
            or increase(kafka_gatekeeper_rule_records_total[1h])
          ) > 0)

      # Prometheus takes only a constant as an alert's "for", so this rule keeps the time at which
      # the share rose above the threshold. It reads its own last value for as long as that holds.
      - record: owner_topic_rule:kafka_gatekeeper_rule_above_since:timestamp_seconds
        expr: |
          (
            owner_topic_rule:kafka_gatekeeper_rule_above_since:timestamp_seconds
            or 0 * owner_topic_rule:kafka_gatekeeper_rule_invalid:ratio + time()
          ) and (
            owner_topic_rule:kafka_gatekeeper_rule_invalid:ratio
            > on (gateway, rule) group_left ()
            max by (gateway, rule) (last_over_time(kafka_gatekeeper_rule_alert_above_ratio[2m]))
          )

      - alert: KafkaGatekeeperRuleThresholdExceeded
        expr: |
          owner_topic_rule:kafka_gatekeeper_rule_invalid:ratio
          and (
            time() - owner_topic_rule:kafka_gatekeeper_rule_above_since:timestamp_seconds
            >= on (gateway, rule) group_left ()
            max by (gateway, rule) (last_over_time(kafka_gatekeeper_rule_alert_for_seconds[2m]))
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of the records from {{ $labels.owner }} to {{ $labels.topic }} break {{ $labels.rule }}"
          description: "That is more than the rule's alert.above. The console and the dashboard name the failing checks."
          console_url: &owner-page >-
            {{ with printf "kafka_gatekeeper_operator_info{gateway=%q, console_url!=''}" $labels.gateway | query }}{{ . | first | label "console_url" }}/owners/{{ $labels.owner | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}

      # max_over_time keeps the alert firing even if the pod that saw the bad record is gone.
      - alert: KafkaGatekeeperViolations
        expr: |
          time() - max by (gateway, owner, topic) (max_over_time(kafka_gatekeeper_last_violation_timestamp_seconds[1h]))
          < 300 # resolveAfterSeconds
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.owner }} has sent bad records to {{ $labels.topic }}"
          description: "The console and the dashboard name the failing checks."
          console_url: *owner-page

      # The bad records that count towards the failure rate. Those that break only rules with a
      # threshold count once the owner is alerted for such a rule.
      - record: owner_topic:kafka_gatekeeper_alerting_records:increase5m
        expr: |
          sum without (result) (owner_topic_result:kafka_gatekeeper_records:increase5m{result="invalid"})
          - (
            sum by (gateway, owner, topic) (
              (max_over_time(kafka_gatekeeper_threshold_only_records_total[5m]) unless kafka_gatekeeper_threshold_only_records_total offset 5m)
              or increase(kafka_gatekeeper_threshold_only_records_total[5m])
            )
            unless on (gateway, owner, topic) ALERTS{alertname="KafkaGatekeeperRuleThresholdExceeded", alertstate="firing"}
          )
          or sum without (result) (owner_topic_result:kafka_gatekeeper_records:increase5m{result="invalid"})

      - alert: KafkaGatekeeperFailureRateHigh
        expr: |
          (owner_topic:kafka_gatekeeper_alerting_records:increase5m >= 10)
          / sum without (result) (owner_topic_result:kafka_gatekeeper_records:increase5m)
          > 0.05 # failureRate
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of the records from {{ $labels.owner }} to {{ $labels.topic }} are bad"
          console_url: *owner-page

      - record: owner_rule_check:kafka_gatekeeper_exempt_violations:increase1d
        expr: |
          sum by (gateway, owner, rule, check) (
            (max_over_time(kafka_gatekeeper_exempt_violations_total[1d]) unless kafka_gatekeeper_exempt_violations_total offset 1d)
            or increase(kafka_gatekeeper_exempt_violations_total[1d])
          ) > 0

      # A check can be exempt by name, and by an exemption from all checks, whose label "check" is
      # empty. The later end counts, and the label "part" makes "or" keep both.
      - alert: KafkaGatekeeperExemptionEnding
        expr: |
          max by (gateway, owner, rule, check) (
            0 * owner_rule_check:kafka_gatekeeper_exempt_violations:increase1d
            + max by (gateway, owner, rule, check) (kafka_gatekeeper_exemption_end_timestamp_seconds)
            or label_replace(
              0 * owner_rule_check:kafka_gatekeeper_exempt_violations:increase1d
              + on (gateway, owner, rule) group_left ()
              max by (gateway, owner, rule) (kafka_gatekeeper_exemption_end_timestamp_seconds{check=""}),
              "part", "all", "", ""
            )
          ) - time() > 0 < 3 * 86400
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.owner }} still fails {{ $labels.check }} of {{ $labels.rule }}, and its exemption ends in {{ $value | humanizeDuration }}"
          description: "From then on, these violations are enforced and alerted."
          console_url: *owner-page

      - alert: KafkaGatekeeperResourceRefused
        expr: max by (gateway, owner, kind, resource, reason) (kafka_gatekeeper_operator_refused_resource) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The newest version of {{ $labels.kind }} {{ $labels.resource }} is not in force"
          description: "The reason is {{ $labels.reason }}. kubectl describe shows the details."

  - name: kafka-gatekeeper-audit
    rules:
      # Every auditor replica exports all findings, so the query takes the max and not the sum.
      # While no auditor is scraped, the last two minutes' value keeps the alert firing over a
      # restart.
      - alert: KafkaGatekeeperAuditFinding
        expr: |
          max by (gateway, owner, policy, topic, group, verdict) (
            kafka_gatekeeper_audit_open_findings
            or (last_over_time(kafka_gatekeeper_audit_open_findings[2m]) unless on (gateway) kafka_gatekeeper_audit_offsets)
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: "Records of {{ $labels.topic }} are {{ $labels.verdict }}{{ with $labels.group }} for group {{ . }}{{ end }}"
          description: "kafka-gatekeeper audit findings names the offsets. The alert resolves when they are acknowledged."
          console_url: &audit-page >-
            {{ with printf "kafka_gatekeeper_operator_info{gateway=%q, console_url!=''}" $labels.gateway | query }}{{ . | first | label "console_url" }}/audit{{ end }}

      - alert: KafkaGatekeeperGroupStalled
        expr: |
          max by (gateway, owner, policy, topic, group) (
            kafka_gatekeeper_audit_stalled_partitions
            or (last_over_time(kafka_gatekeeper_audit_stalled_partitions[2m]) unless on (gateway) kafka_gatekeeper_audit_offsets)
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: "Group {{ $labels.group }} is past its deadline on {{ $value }} partitions of {{ $labels.topic }}"
          console_url: *audit-page

      # While no auditor is scraped, the last two minutes' value keeps this series going over a
      # restart.
      - record: group_reason:kafka_gatekeeper_audit_unverifiable:ratio
        expr: |
          max by (gateway, owner, policy, topic, group, reason) (
            kafka_gatekeeper_audit_unverifiable_ratio
            or (last_over_time(kafka_gatekeeper_audit_unverifiable_ratio[2m]) unless on (gateway) kafka_gatekeeper_audit_max_unverifiable_ratio)
          )

      # The policy's limit applies to the sum over all reasons. Above it, each reason gets its own
      # alert, with its own remedy. The factor keeps a rounding error in the sum from exceeding the
      # limit.
      - alert: KafkaGatekeeperOffsetsUnverifiable
        expr: |
          group_reason:kafka_gatekeeper_audit_unverifiable:ratio
          and ignoring (reason) (
            (1 - 1e-12) * sum without (reason) (group_reason:kafka_gatekeeper_audit_unverifiable:ratio)
            > on (gateway, owner, policy, topic) group_left ()
            max by (gateway, owner, policy, topic) (last_over_time(kafka_gatekeeper_audit_max_unverifiable_ratio[2m]))
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of the recent offsets of group {{ $labels.group }} on {{ $labels.topic }} are unverifiable: {{ $labels.reason }}"
          description: >-
            {{ with printf "last_over_time(kafka_gatekeeper_audit_remedy_info{reason=%q}[5m])" $labels.reason | query }}{{ . | first | label "remedy" }} {{ end }}The alert resolves when the ranges are acknowledged, with kafka-gatekeeper audit acknowledge --topic and --group.
          console_url: *audit-page

      - alert: KafkaGatekeeperAuditHistoryFailing
        expr: min by (gateway) (kafka_gatekeeper_audit_history_failing) > 0
        for: 15m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "The auditor of gateway {{ $labels.gateway }} cannot store the daily history"
          description: "The audit goes on. The auditor's log names the cause, which is often a missing ACL on its topic audit-days."

      - alert: KafkaGatekeeperAuditStopped
        expr: |
          time() - max by (gateway) (kafka_gatekeeper_audit_last_progress_timestamp_seconds) > 300
          or (
            max by (gateway) (kafka_gatekeeper_operator_resources{kind="AuditPolicy", state="accepted"})
            unless max by (gateway) (kafka_gatekeeper_audit_last_progress_timestamp_seconds)
          )
        for: 5m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "The audit of gateway {{ $labels.gateway }} is making no progress, so a loss would go unseen"

      - alert: KafkaGatekeeperAuditSnapshotDamaged
        expr: max by (gateway) (kafka_gatekeeper_audit_unreadable_records_total{kind="snapshot"}) > 0
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "The auditor of gateway {{ $labels.gateway }} left out a damaged snapshot, so earlier verdicts may be missing"

  - name: kafka-gatekeeper-gateway
    rules:
      - alert: KafkaGatekeeperDown
        expr: |
          max by (gateway) (kafka_gatekeeper_operator_proxies{state="ready"}) == 0
          or max by (gateway) (up{job="kafka-gatekeeper", component="proxy"}) == 0
          or absent(up{job="kafka-gatekeeper", component="proxy"})
        for: 1m
        labels:
          severity: critical
          owner: platform # platformOwner
        annotations:
          summary: "No proxy is up{{ with $labels.gateway }} in gateway {{ . }}{{ end }}"

      - alert: KafkaGatekeeperOperatorDown
        expr: |
          max by (gateway) (up{job="kafka-gatekeeper", gateway!=""})
          unless max by (gateway) (kafka_gatekeeper_operator_leader) == 1
        for: 5m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "No operator leads gateway {{ $labels.gateway }}"
          description: "Traffic and checks carry on. Rule changes and new brokers wait."

      - alert: KafkaGatekeeperOperatorFailing
        expr: sum by (gateway, queue) (increase(kafka_gatekeeper_operator_reconciles_total{result="error"}[5m])) > 0
        for: 15m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "The operator of gateway {{ $labels.gateway }} keeps failing in its {{ $labels.queue }} queue"

      - alert: KafkaGatekeeperReloadFailed
        expr: min by (gateway, namespace, pod) (kafka_gatekeeper_rules_last_reload_successful) == 0
        for: 1m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "{{ $labels.pod }} cannot load its newest rules, and keeps the last good ones"

      - alert: KafkaGatekeeperUninspectedBatches
        expr: |
          sum by (gateway, topic, reason) (
            (max_over_time(kafka_gatekeeper_uninspected_batches_total[10m]) unless kafka_gatekeeper_uninspected_batches_total offset 10m)
            or increase(kafka_gatekeeper_uninspected_batches_total[10m])
          ) > 0
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "Batches for {{ $labels.topic }} could not be checked: {{ $labels.reason }}"

      # A hold can begin and end between two scrapes, so holds that ended in a close count too.
      - alert: KafkaGatekeeperProducersHeld
        expr: |
          sum by (gateway) (kafka_gatekeeper_held_connections) > 0
          or sum by (gateway) (increase(kafka_gatekeeper_holds_total{result!="resumed"}[2m])) > 0
        for: 1m
        labels:
          severity: critical
          owner: platform # platformOwner
        annotations:
          summary: "Producers wait at gateway {{ $labels.gateway }}, because an enforcing rule lacks a schema"
          description: "They fail once their delivery.timeout.ms has passed. The proxies' logs name the clients, the topics and the cause."

      - alert: KafkaGatekeeperRecordsLost
        expr: |
          sum by (gateway) (
            (max_over_time(kafka_gatekeeper_lost_records_total[10m]) unless kafka_gatekeeper_lost_records_total offset 10m)
            or increase(kafka_gatekeeper_lost_records_total[10m])
          ) > 0
        labels:
          severity: critical
          owner: platform # platformOwner
        annotations:
          summary: "Gateway {{ $labels.gateway }} has dropped records that were sent with acks=0"
          description: "Their producers do not know. The proxies' logs name the clients, the topics and the cause."

      - alert: KafkaGatekeeperSchemaRegistryFailing
        expr: min by (gateway) (kafka_gatekeeper_schema_registry_reachable) == 0
        for: 2m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "Gateway {{ $labels.gateway }} cannot fetch schemas from the registry"
          description: "Known schemas go on working. The proxies' logs name the cause."

      - alert: KafkaGatekeeperRuleSchemaMismatch
        expr: max by (gateway, rule) (kafka_gatekeeper_rule_schema_problems) > 0
        for: 15m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "Rule {{ $labels.rule }} does not fit its schema"
          description: "It is still in force. Its condition SchemaMismatch and the proxies' logs name the place."

      - alert: KafkaGatekeeperDeadLettersFailing
        expr: |
          sum by (gateway, topic) (
            (max_over_time(kafka_gatekeeper_dead_letters_total{result="failed"}[10m]) unless kafka_gatekeeper_dead_letters_total offset 10m)
            or increase(kafka_gatekeeper_dead_letters_total{result="failed"}[10m])
          ) > 0
        labels:
          severity: critical
          owner: platform # platformOwner
        annotations:
          summary: "Dead letters of {{ $labels.topic }} are not being written"

      # CompactedTopic is left out, because Quarantine is meant to reject bad batches on such a
      # topic.
      - alert: KafkaGatekeeperQuarantineUnavailable
        expr: max by (gateway, reason) (kafka_gatekeeper_quarantine_rejecting_topics{reason!="CompactedTopic"}) > 0
        for: 5m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "Gateway {{ $labels.gateway }} refuses bad batches that it should quarantine: {{ $labels.reason }}"
          description: "The status of each rule names its topics and the cure."

      - alert: KafkaGatekeeperBrokerUnmapped
        expr: max by (gateway) (kafka_gatekeeper_unmapped_brokers) > 0
        for: 2m
        labels:
          severity: critical
          owner: platform # platformOwner
        annotations:
          summary: "Clients of gateway {{ $labels.gateway }} cannot reach {{ $value }} of the brokers"

      - alert: KafkaGatekeeperCertificateExpiring
        expr: min by (gateway, use) (kafka_gatekeeper_certificate_expiry_timestamp_seconds) - time() < 3 * 86400
        for: 15m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "The {{ $labels.use }} certificate of gateway {{ $labels.gateway }} expires within three days"

  - name: kafka-gatekeeper-monitors
    rules:
      # Every auditor replica exports all monitors, so the query takes the max. While no auditor
      # judges the topic, the last two minutes' value keeps the alert firing over a restart. An
      # alert that is firing also goes on for as long as its monitor is behind.
      #
      # The annotations look the figures up, so that the alert stays the same one as they change.
      # They ask only the replicas that know of the failure, since another may be a moment behind.
      - alert: KafkaGatekeeperMonitorFailing
        expr: |
          max by (gateway, owner, rule, monitor, topic) (
            kafka_gatekeeper_monitor_failing
            or (
              (
                last_over_time(kafka_gatekeeper_monitor_failing[2m])
                or (
                  ALERTS{alertname="KafkaGatekeeperMonitorFailing"}
                  and on (gateway, rule, monitor, topic) kafka_gatekeeper_monitor_state{state="behind"}
                )
              )
              unless on (gateway, rule, monitor, topic) (
                kafka_gatekeeper_monitor_failing
                unless ignoring (kind, state) kafka_gatekeeper_monitor_state{state="behind"}
              )
            )
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: "Monitor {{ $labels.monitor }} of {{ $labels.rule }} fails for {{ $labels.owner }} on {{ $labels.topic }}"
          description: >-
            {{- $series := printf "gateway=%q, owner=%q, rule=%q, monitor=%q, topic=%q" $labels.gateway $labels.owner $labels.rule $labels.monitor $labels.topic }}
            {{- $failing := printf "kafka_gatekeeper_monitor_failing{%[1]s} > 0 or on () last_over_time(kafka_gatekeeper_monitor_failing{%[1]s}[2m]) > 0" $series }}
            {{- $latest := "(kafka_gatekeeper_monitor_%[1]s{%[2]s} or on () last_over_time(kafka_gatekeeper_monitor_%[1]s{%[2]s}[2m])) and ignoring (kind, state, bound, part) (%[3]s)" }}
            {{- $kind := "" }}{{ range printf $latest "state" $series $failing | query }}{{ $kind = .Labels.kind }}{{ end }}
            {{- $format := "%.0f" }}{{ if or (eq $kind "sum") (eq $kind "outlier") }}{{ $format = "%.6g" }}{{ end }}
            {{- $seen := "" }}{{ range printf $latest "seen" $series $failing | query }}{{ $seen = printf $format .Value }}{{ end }}
            {{- $min := "" }}{{ $max := "" }}
            {{- range printf $latest "expected" $series $failing | query }}{{ if eq .Labels.bound "min" }}{{ $min = printf $format .Value }}{{ else }}{{ $max = printf $format .Value }}{{ end }}{{ end }}
            {{- $band := printf "%s to %s" $min $max }}
            {{- if not $min }}{{ $band = printf "at most %s" $max }}{{ else if not $max }}{{ $band = printf "at least %s" $min }}{{ end }}
            {{- if and (not $seen) (or $min $max) (eq $kind "sum") }}Expected a total within its bounds, and saw {{ if $min }}less{{ else }}more{{ end }}. The console has the amounts.
            {{- else if not $seen }}The monitor failed when it last judged. The console says how it stands now.
            {{- else if eq $kind "freshness" }}Expected a record every {{ humanizeDuration $max }}, and saw none for {{ humanizeDuration $seen }}.
            {{- else if eq $kind "volume" }}Expected {{ $band }} records in the window, and saw {{ $seen }}.
            {{- else if eq $kind "sum" }}Expected a total of {{ $band }}, and saw {{ $seen }}, in multiples of the bound that was passed. The console has the amounts.
            {{- else if eq $kind "unique" }}Expected no key to come again, and saw {{ $seen }} that did.
            {{- else }}Expected at most {{ $max }} times the usual high value, and saw {{ $seen }} times.
            {{- end }}
            {{- $partition := "" }}{{ $begin := "" }}{{ $last := "" }}{{ $earlierPartition := "" }}{{ $earlier := "" }}
            {{- range printf $latest "offsets" $series $failing | query }}{{ $value := printf "%.0f" .Value }}
            {{- if eq .Labels.part "partition" }}{{ $partition = $value }}
            {{- else if eq .Labels.part "begin" }}{{ $begin = $value }}
            {{- else if eq .Labels.part "last" }}{{ $last = $value }}
            {{- else if eq .Labels.part "earlier_partition" }}{{ $earlierPartition = $value }}
            {{- else }}{{ $earlier = $value }}
            {{- end }}{{ end }}
            {{- if $begin }} See {{ if eq $begin $last }}offset {{ $begin }}{{ else }}offsets {{ $begin }} to {{ $last }}{{ end }} of partition {{ $partition }}.{{ end }}
            {{- if $earlier }} A key first came at offset {{ $earlier }} of partition {{ $earlierPartition }}.{{ end }}
          console_url: >-
            {{ with printf "kafka_gatekeeper_operator_info{gateway=%q, console_url!=''}" $labels.gateway | query }}{{ . | first | label "console_url" }}/monitors/series?rule={{ $labels.rule | urlquery }}&monitor={{ $labels.monitor | urlquery }}&topic={{ $labels.topic | urlquery }}&owner={{ $labels.owner | urlquery }}{{ end }}

      - alert: KafkaGatekeeperMonitorsBehind
        expr: max by (gateway, topic) (kafka_gatekeeper_monitor_state{state="behind"})
        for: 5m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "The monitors of {{ $labels.topic }} are behind, so a fault there would go unseen"
          description: "The console's Monitors page names the cause."

      - alert: KafkaGatekeeperMonitorOverBudget
        expr: max by (gateway, rule, monitor, topic) (kafka_gatekeeper_monitor_state{state="over budget"})
        for: 1m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "Monitor {{ $labels.monitor }} of {{ $labels.rule }} on {{ $labels.topic }} needs more memory than is left"
          description: "Raise auditor.monitorMemoryMiB, and the auditor's memory limit by as much."

      # The third case is that no auditor is scraped, although one had monitors in the last hour.
      - alert: KafkaGatekeeperMonitorsStopped
        expr: |
          max by (gateway) (increase(kafka_gatekeeper_monitor_thread_failures_total[10m])) > 1.5
          or max by (gateway) (kafka_gatekeeper_monitor_unsaved_topics) > 0
          or (
            max by (gateway) (max_over_time(kafka_gatekeeper_monitor_topics[1h])) > 0
            unless max by (gateway) (kafka_gatekeeper_monitor_topics)
          )
        for: 5m
        labels:
          severity: warning
          owner: platform # platformOwner
        annotations:
          summary: "The monitors{{ with $labels.gateway }} of gateway {{ . }}{{ end }} are down, keep crashing, or cannot store their state"
          description: "The auditor's log names the cause."
