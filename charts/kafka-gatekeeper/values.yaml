# Only kafka.bootstrapServers and image.repository are required.
# Every Secret named here is in the release's namespace, and an empty name means "none".

kafka:
  # The cluster behind the gateway, as host:port[,host:port...]. With --set, write "\," for a comma.
  bootstrapServers: ""
  tls:
    # Reach the brokers over TLS. Their certificates and host names are verified.
    # Clients must then reach the gateway over TLS too: see tls.
    enabled: false
    # The CA of the brokers, if it is not a public one. Strimzi: <cluster>-cluster-ca-cert.
    caSecret: {name: "", key: ca.crt}
    # The certificate to show on clients' connections, for brokers that demand one.
    # Every client gets the rights of its principal, so clients must prove who they are: see tls.
    relayCertificateSecret: {name: "", certKey: tls.crt, keyKey: tls.key}
  # The identity of proxies and sidecars, for discovery, reports, quarantine and dead letters.
  # It is never used on a client's connection. The auditor has its own, in auditor.credentials.
  credentials:
    # For a Strimzi KafkaUser, the keys are user.crt and user.key.
    certificateSecret: {name: "", certKey: tls.crt, keyKey: tls.key}
    sasl:
      # PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER.
      mechanism: ""
      secretName: ""
      # The user's name. By default it is the Secret's, as for a Strimzi KafkaUser.
      username: ""
      # The key that holds the user's name instead, if the Secret has one.
      usernameKey: ""
      passwordKey: password
      # For OAUTHBEARER.
      tokenKey: token

image:
  # Built from the repository's Dockerfile.
  repository: ""
  # The chart's appVersion by default.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# Resources name their gateway in spec.gateway. Each release in a cluster needs a name of its own.
gateway: default

# The Service through which clients connect.
service:
  # LoadBalancer or ClusterIP.
  type: LoadBalancer
  # The bootstrap port. Each broker gets one of the 256 ports after it.
  port: 9092
  # The host that clients are told. By default it is the load balancer's address.
  advertisedHost: ""
  # False asks the cloud for an internal load balancer. True asks for a public one.
  public: false
  # CIDR ranges that the load balancer and the proxies let in. The word "private" stands for
  # all private ranges. Empty means [private], or everybody if public is true.
  sourceRanges: []
  annotations: {}
  loadBalancerClass: ""
  # Cluster or Local. By default Local while ranges apply, so that proxies see clients' addresses.
  externalTrafficPolicy: ""

# TLS from clients to the gateway. Renewed Secrets take effect without a restart.
tls:
  # The gateway's certificate. Naming one turns TLS on.
  certificateSecret: {name: "", certKey: tls.crt, keyKey: tls.key}
  # Demands of each client a certificate from this CA.
  clientCaSecret: {name: "", key: ca.crt}
  # Serves every broker on one port, as bootstrap.<domain> and broker-<id>.<domain>.
  sniDomain: ""
  # What does that work in the gateway's place. Mesh: a service mesh encrypts and authenticates
  # clients. SASL: the brokers make every client log in, so no client CA is needed.
  securedBy: ""

proxy:
  # With autoscaling, the least number.
  replicas: 3
  # A proxy uses at most one core. Scale by replicas.
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 512Mi}
  autoscaling:
    enabled: false
    maxReplicas: 12
    # Of the CPU request, which should then be near what a busy proxy uses.
    targetCPUUtilizationPercentage: 70
  # Required leaves a pod Pending rather than unbalance the zones. Preferred does not.
  # Auto is Required if Helm can see that every node has a zone.
  zoneSpread: Auto
  # For the PodDisruptionBudget.
  maxUnavailable: 1
  # How long a stopping proxy still accepts connections. Raise it for a slow load balancer.
  preStopSeconds: 5
  # How long it then has to answer the requests in flight.
  drainSeconds: 20
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
  # Further options of `kafka-gatekeeper proxy`.
  extraArgs: []
  extraEnv: []

# What namespaces other than the release's may do.
tenancy:
  # Who may observe and audit a topic, and get its rules in a sidecar: only those Granted
  # something on it, or Anyone. To observe a topic is to be able to read its fields.
  observe: Granted
  # Every grant includes Observe. Enforce allows Mark, Quarantine and Reject.
  # DeadLetter must cover source and destination.
  #   - namespace: finops
  #     topics: ["billing.*"]
  #     allow: [Observe, Enforce, DeadLetter, Samples]
  grants: []
  # How much of the gateway's 8 MiB of rules one namespace may take.
  namespaceQuotaKiB: 4096

# Gives the proxy to each pod with the label kafka-gatekeeper.io/sidecar=<gateway>.
sidecar:
  # The operator then needs to annotate pods, and to write its ConfigMaps, in every namespace.
  enabled: true
  # The bootstrap port on localhost.
  port: 9092
  # The port of metrics and probes.
  adminPort: 9464
  resources:
    requests: {cpu: 25m, memory: 96Mi}
    limits: {memory: 512Mi}

# Runs while the console is enabled or an AuditPolicy exists.
auditor:
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 768Mi}
  # The auditor's identity, which may read the audited topics. Required with kafka.credentials,
  # whose fields it has.
  credentials:
    certificateSecret: {name: "", certKey: tls.crt, keyKey: tls.key}
    sasl:
      mechanism: ""
      secretName: ""
      username: ""
      usernameKey: ""
      passwordKey: password
      tokenKey: token
  # The token for acknowledgements and administration. By default the chart generates one.
  # Tools that only render the chart, such as Argo CD, would make a new one at each sync: name yours.
  adminTokenSecret: {name: "", key: token}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
  # Further options of `kafka-gatekeeper auditor`.
  extraArgs: []

console:
  enabled: true
  # Where people reach it, with no path, for links in alerts and for OIDC. By default the Ingress's host.
  url: ""
  # Where the console's links to Grafana lead.
  grafanaUrl: ""
  # False lets whoever reaches the console read it, apart from the samples of records.
  requireLogin: true
  # A token that may only read, for scripts. By default the chart generates one.
  viewerTokenSecret: {name: "", key: token}
  oidc:
    # Naming one turns OIDC on.
    issuer: ""
    clientId: ""
    clientSecret: {name: "", key: client-secret}
    # Signs the login cookies: 32 characters or more. By default the chart generates one.
    sessionSecret: {name: "", key: secret}
    # Beside openid, profile and email. Dex and Okta send groups only for the scope "groups".
    extraScopes: []
    groupsClaim: groups
    adminGroups: []
    # Who may read. One of the two is required. The group "*" means everybody who can sign in.
    viewerGroups: []
    # Domains of e-mail addresses, such as example.com.
    viewerDomains: []
    # Who beside admins sees an owner's samples: {payments: [team-payments]}.
    # By default it is the group that has the owner's name.
    ownerGroups: {}
  service:
    # ClusterIP, NodePort or LoadBalancer.
    type: ClusterIP
    # For a LoadBalancer, as in the gateway's service.
    public: false
    sourceRanges: []
    annotations: {}
  ingress:
    enabled: false
    host: ""
    className: ""
    tlsSecretName: ""
    annotations: {}

operator:
  # One leads. All serve the sidecar webhook.
  replicas: 2
  resources:
    requests: {cpu: 25m, memory: 160Mi}
    limits: {memory: 384Mi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}

# Limits who may connect to proxies and auditors. Each list holds NetworkPolicy peers,
# and an empty one means anybody. The release's own pods always may.
networkPolicy:
  enabled: false
  # To the Kafka ports.
  clients: []
  # To the metrics.
  monitoring: []
  # To the console, beside monitoring.
  console: []

# The PodMonitor and the PrometheusRule are installed where their CRDs exist.
monitoring:
  # For both. kube-prometheus-stack selects by {release: <its own release name>}.
  labels: {}
  podMonitor:
    enabled: true
    interval: 15s
  alerts:
    enabled: true
    # The owner label of alerts about the gateway itself.
    platformOwner: platform
    # How long after an owner's last bad record its alert resolves.
    resolveAfterSeconds: 300
    # The share of bad records above which the alert is critical.
    failureRate: 0.05
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: true
    labels: {grafana_dashboard: "1"}
    annotations: {}

crds:
  # CRDs that are there already, and are not this release's, are left alone.
  install: true
  # False deletes the CRDs on uninstall, and every team's rules with them.
  keep: true

# debug, info, warn or error.
logLevel: info
clusterDomain: cluster.local
