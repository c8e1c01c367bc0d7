# Prometheus rules for monitors. Load this file beside alerts.yaml, whose conventions it follows.
groups:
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
