# Only kafka.bootstrapServers and image.repository are required.
# Every Secret named here is in the release's namespace, and an empty name means "none".

kafka:
  # The Kafka cluster behind the gateway, as host:port[,host:port...]. With --set, write "\," for a
  # comma.
  bootstrapServers: ""
  tls:
    # Reach the brokers over TLS. Their certificates and host names are verified.
    # Clients must then reach the gateway over TLS too: see tls.
    enabled: false
    # The CA of the brokers, if it is not a public one. Strimzi: <cluster>-cluster-ca-cert.
    caSecret: {name: "", key: ca.crt}
    # The client certificate that proxies present to the brokers when they relay a client's
    # connection, for brokers that require one. Every client gets the rights of this certificate's
    # principal, so the gateway must authenticate clients: see tls.
    relayCertificateSecret: {name: "", certKey: tls.crt, keyKey: tls.key}
  # How proxies and sidecars log in to Kafka on their own connections: to discover brokers, and for
  # audit reports, quarantine and dead letters. These credentials are never used on a client's
  # connection. The auditor has its own, in auditor.credentials.
  credentials:
    # For a Strimzi KafkaUser, the keys are user.crt and user.key.
    certificateSecret: {name: "", certKey: tls.crt, keyKey: tls.key}
    sasl:
      # PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER.
      mechanism: ""
      secretName: ""
      # The user name. By default it is the name of the Secret, as for a Strimzi KafkaUser.
      username: ""
      # The Secret's key that holds the user name, if it has one. It is used instead of username.
      usernameKey: ""
      passwordKey: password
      # The Secret's key that holds the token, for OAUTHBEARER.
      tokenKey: token

# A registry with Confluent's API, for Avro, Protobuf and JSON Schema records. Proxies, sidecars and
# the auditor only read from it. Renewed Secrets take effect without a restart.
schemaRegistry:
  # Such as https://registry.kafka.svc:8081. Commas separate its replicas. Sidecars use it from other
  # namespaces, so give a Service's name with its namespace.
  url: ""
  # A user and password, or an API key and secret. Set this or tokenSecret, not both.
  basicAuthSecret: {name: "", usernameKey: username, passwordKey: password}
  # A bearer token.
  tokenSecret: {name: "", key: token}
  # The CA of the registry, if it is not a public one.
  caSecret: {name: "", key: ca.crt}
  # A client certificate, for a registry that requires one.
  certificateSecret: {name: "", certKey: tls.crt, keyKey: tls.key}

image:
  # Where you pushed the image that you built from the repository's Dockerfile.
  repository: ""
  # The chart's appVersion by default.
  tag: ""
  pullPolicy: IfNotPresent
  # The names of image pull Secrets.
  pullSecrets: []

# The name of this gateway. A rule or policy chooses its gateway by this name, in spec.gateway. Each
# release in a Kubernetes cluster needs a different one.
gateway: default

# The Service through which clients connect.
service:
  # LoadBalancer or ClusterIP.
  type: LoadBalancer
  # The bootstrap port. Each broker gets one of the 256 ports after it.
  port: 9092
  # The host that the proxies advertise to clients. By default it is the load balancer's address.
  advertisedHost: ""
  # False asks the cloud for an internal load balancer. True asks for a public one.
  public: false
  # CIDR ranges that the load balancer and the proxies let in. The word "private" stands for
  # all private ranges. Empty means [private], or everybody if public is true.
  sourceRanges: []
  annotations: {}
  loadBalancerClass: ""
  # Cluster or Local. The default is Local while source ranges apply, so that the proxies see each
  # client's own address.
  externalTrafficPolicy: ""

# TLS from clients to the gateway. Renewed Secrets take effect without a restart.
tls:
  # The gateway's certificate. Naming one turns TLS on.
  certificateSecret: {name: "", certKey: tls.crt, keyKey: tls.key}
  # Naming a CA requires each client to present a certificate that this CA has signed.
  clientCaSecret: {name: "", key: ca.crt}
  # Serves every broker on one port, as bootstrap.<domain> and broker-<id>.<domain>.
  sniDomain: ""
  # Declares that something other than the gateway secures clients. Mesh: a service mesh encrypts
  # and authenticates them. SASL: the brokers make every client log in, so no client CA is needed.
  securedBy: ""

proxy:
  # The number of proxies. With autoscaling, this is the minimum.
  replicas: 3
  # A proxy uses at most one core. Scale by replicas.
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 512Mi}
  autoscaling:
    enabled: false
    maxReplicas: 12
    # A percentage of the CPU request, so set the request near what a busy proxy uses.
    targetCPUUtilizationPercentage: 70
  # How strictly proxies are spread over zones. Required leaves a pod Pending rather than unbalance
  # the zones, and Preferred schedules it anyway. Auto means Required if Helm can see that every
  # node has a zone label, and otherwise Preferred.
  zoneSpread: Auto
  # The maxUnavailable of the proxies' PodDisruptionBudget.
  maxUnavailable: 1
  # How long a stopping proxy still accepts connections. Raise it for a slow load balancer.
  preStopSeconds: 5
  # How long a stopping proxy then has to answer the requests in flight.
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
  # Which namespaces may observe and audit a topic, and get its rules in a sidecar. Granted means
  # those with a grant on the topic, and Anyone means all. A namespace that observes a topic can
  # read the fields of its records.
  observe: Granted
  # Every grant includes Observe. Enforce allows Mark, Quarantine and Reject.
  # DeadLetter must cover both the checked topics and the dead-letter topic.
  #   - namespace: finops
  #     topics: ["billing.*"]
  #     allow: [Observe, Enforce, DeadLetter, Samples]
  grants: []
  # How much of the gateway's 8 MiB of rules one namespace may take.
  namespaceQuotaKiB: 4096

# Where rules find their reference lists.
lists:
  # Lets the operator get a ConfigMap by name in any namespace, for the lists that rules keep in
  # one. It can neither list nor watch them. With false, each such ConfigMap needs a Role of its own.
  readConfigMaps: true
  # For lists that are too large for that: a volume for the rules of each namespace, which the
  # proxies and the auditor mount. Its ConfigMap or claim is in the release's namespace.
  #   finops: {persistentVolumeClaim: {claimName: finops-lists}}
  volumes: {}

# Injects the proxy as a sidecar into each pod with the label kafka-gatekeeper.io/sidecar=<gateway>.
sidecar:
  # Sidecars give the operator the right to annotate pods, and to write its own ConfigMaps, in every
  # namespace.
  enabled: true
  # The bootstrap port on localhost.
  port: 9092
  # The port of metrics and probes.
  adminPort: 9464
  resources:
    requests: {cpu: 25m, memory: 96Mi}
    limits: {memory: 512Mi}

# The auditor runs while the console is enabled, an AuditPolicy exists or a rule has monitors.
auditor:
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    # 768Mi is for the audit and the console. The rest is for monitors, which take memory only as
    # they need it.
    limits: {memory: 1536Mi}
  # The memory that all monitors of one replica may use together. Ten million keys of a unique
  # monitor fit. Raise the limit above by as much as you raise this.
  monitorMemoryMiB: 512
  # How the auditor logs in to Kafka, as a user that may read the audited topics. The fields are
  # those of kafka.credentials, and are required when that is set.
  credentials:
    certificateSecret: {name: "", certKey: tls.crt, keyKey: tls.key}
    sasl:
      mechanism: ""
      secretName: ""
      username: ""
      usernameKey: ""
      passwordKey: password
      tokenKey: token
  # The token for acknowledgements and administration. By default the chart generates one. Name your
  # own Secret with a tool that only renders the chart, such as Argo CD, because such a tool would
  # generate a new token at each sync.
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
  # The console's URL, with no path. It is used for links in alerts and for the OIDC redirect. By
  # default it is built from the Ingress's host.
  url: ""
  # Where the console's links to Grafana lead.
  grafanaUrl: ""
  # False lets whoever reaches the console read it, apart from the samples of records.
  requireLogin: true
  # A token that may only read, for scripts. By default the chart generates one.
  viewerTokenSecret: {name: "", key: token}
  # Who may read topics' records. Nobody may without an entry, not even admins. Each entry is like
  # {to: "group:finance", topics: ["billing.*"], ownOnly: false}, or has "token:NAME" in `to`.
  # Reads take memory as they run, so add 768Mi to the auditor's limit if monitors use all of theirs.
  readRecords: []
  oidc:
    # The issuer URL of the OIDC provider. Setting it turns OIDC on.
    issuer: ""
    clientId: ""
    clientSecret: {name: "", key: client-secret}
    # Signs the login cookies: 32 characters or more. By default the chart generates one.
    sessionSecret: {name: "", key: secret}
    # Scopes to request besides openid, profile and email. Dex and Okta send a user's groups only
    # for the scope "groups".
    extraScopes: []
    groupsClaim: groups
    adminGroups: []
    # The groups that may read the console. OIDC needs either this or viewerDomains. The group "*"
    # means everybody who can sign in.
    viewerGroups: []
    # Users with an e-mail address in one of these domains, such as example.com, may read too.
    viewerDomains: []
    # The groups that see an owner's samples, besides admins: {payments: [team-payments]}. By
    # default it is the group that has the owner's name.
    ownerGroups: {}
  service:
    # ClusterIP, NodePort or LoadBalancer.
    type: ClusterIP
    # With type LoadBalancer, these two work like service.public and service.sourceRanges.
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
  # One replica is elected leader and reconciles. Every replica serves the sidecar webhook.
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

# Limits who may connect to proxies and auditors. Each list holds NetworkPolicy peers, and an empty
# list allows anybody. The release's own pods are always allowed.
networkPolicy:
  enabled: false
  # Who may connect to the proxies' Kafka ports.
  clients: []
  # Who may connect to the metrics ports.
  monitoring: []
  # Who may connect to the console. The peers in monitoring may connect too.
  console: []

# The PodMonitor and the PrometheusRule are installed where their CRDs exist.
monitoring:
  # Labels for the PodMonitor and the PrometheusRule. kube-prometheus-stack selects them by
  # {release: <its own release name>}.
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
  # Installs and upgrades the CRDs. CRDs that exist and do not belong to this release are left
  # alone.
  install: true
  # False deletes the CRDs on uninstall, and every team's rules with them.
  keep: true

# debug, info, warn or error.
logLevel: info
clusterDomain: cluster.local
