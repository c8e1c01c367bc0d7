# For a Prometheus without the Prometheus Operator. It finds proxies, sidecars, auditors and
# operators in every namespace, and gives them the labels that the alerts and the dashboard use.
global:
  # With the default of a minute each, an alert can take two minutes to fire.
  scrape_interval: 15s
  evaluation_interval: 15s

alerting:
  alertmanagers:
    - static_configs: [{targets: ["alertmanager:9093"]}]

rule_files:
  - ../../charts/kafka-gatekeeper/files/alerts.yaml

scrape_configs:
  - job_name: kafka-gatekeeper
    kubernetes_sd_configs:
      # Prometheus must be allowed to list and watch pods. Outside the cluster, add kubeconfig_file.
      - role: pod
        selectors: [{role: pod, label: kafka-gatekeeper.io/gateway}]
    relabel_configs:
      - action: keep
        source_labels: [__meta_kubernetes_pod_container_port_name, __meta_kubernetes_pod_phase]
        regex: gatekeeper-http;(Pending|Running)
      - action: labelmap
        regex: __meta_kubernetes_pod_label_kafka_gatekeeper_io_(gateway|component)
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
