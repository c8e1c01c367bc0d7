/**
 * The schema of the chart's values. Helm validates values against values.schema.json, which is
 * generated from this file, and the operator reads them from its ConfigMap. Defaults and
 * descriptions are in values.yaml.
 *
 * `helm upgrade --reuse-values` leaves out every value that the earlier chart lacked. Such values
 * are optional here, so that the upgrade gets past the schema and fails in templates/checks.yaml,
 * whose message says what to do.
 */
import { z } from 'zod';

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const HOST = '([A-Za-z0-9]([-A-Za-z0-9._]*[A-Za-z0-9])?|\\[[0-9A-Fa-f:.]+\\])';
const PORT =
  '([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])';
const OCTET = '(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])';
const IPV4_RANGE = `${OCTET}(\\.${OCTET}){3}/(3[0-2]|[12]?[0-9])`;
const IPV6_RANGE = '[0-9A-Fa-f]*:[0-9A-Fa-f:.]+/(12[0-8]|1[01][0-9]|[1-9]?[0-9])';

const matching = (pattern: string): z.ZodString => z.string().regex(new RegExp(`^${pattern}$`));
const dnsLabel = matching(LABEL).max(63);
const optionalName = matching(`(${LABEL}(\\.${LABEL})*)?`).max(253);
const optionalUrl = matching('(https?://[^\\s"\'`{}]+)?');
const key = matching('[-._a-zA-Z0-9]+');
const strings = z.record(z.string(), z.string());
/** Part of a Kubernetes object that is passed on unchanged, for the API server to validate. */
const passThrough = z.looseObject({});

const secretKey = z.strictObject({ name: optionalName, key });
const certificateSecret = z.strictObject({ name: optionalName, certKey: key, keyKey: key });

const quantities = z.record(
  z.string(),
  z.union([z.number().min(0), matching('[0-9]+(\\.[0-9]+)?(m|k|[KMGT]i|[MGT]|e[0-9]+)?')]),
);
const resources = z.strictObject({
  requests: quantities.optional(),
  limits: quantities.optional(),
});

const workload = z.strictObject({
  replicas: z.int().min(1).max(1000),
  resources,
  nodeSelector: strings,
  tolerations: z.array(passThrough),
  affinity: passThrough,
  priorityClassName: optionalName,
  podLabels: strings,
  podAnnotations: strings,
});

const credentials = z.strictObject({
  certificateSecret,
  sasl: z.strictObject({
    mechanism: z.enum(['', 'PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER']),
    secretName: optionalName,
    username: z.string(),
    usernameKey: matching('[-._a-zA-Z0-9]*'),
    passwordKey: key,
    tokenKey: key,
  }),
});

const kafka = z.strictObject({
  bootstrapServers: matching(`(${HOST}:${PORT}(,${HOST}:${PORT})*)?`),
  tls: z.strictObject({
    enabled: z.boolean(),
    caSecret: secretKey,
    relayCertificateSecret: certificateSecret,
  }),
  credentials,
});

const schemaRegistry = z.strictObject({
  // Helm quotes a value that breaks a pattern, so templates/checks.yaml checks this one, which may
  // hold a password by mistake.
  url: z.string(),
  basicAuthSecret: z.strictObject({ name: optionalName, usernameKey: key, passwordKey: key }),
  tokenSecret: secretKey,
  caSecret: secretKey,
  certificateSecret,
});

const proxy = workload.extend({
  autoscaling: z.strictObject({
    enabled: z.boolean(),
    maxReplicas: z.int().min(1).max(1000),
    targetCPUUtilizationPercentage: z.int().min(1).max(1000),
  }),
  zoneSpread: z.enum(['Auto', 'Required', 'Preferred']),
  maxUnavailable: z.int().min(0),
  preStopSeconds: z.int().min(1).max(600),
  drainSeconds: z.int().min(1).max(3600),
  extraArgs: z.array(z.string()),
  extraEnv: z.array(z.looseObject({ name: z.string() })),
});

const sourceRanges = z.array(matching(`(private|${IPV4_RANGE}|${IPV6_RANGE})`));
const listenPort = z.int().min(1024).max(65_000);

const service = z.strictObject({
  type: z.enum(['LoadBalancer', 'ClusterIP']),
  port: listenPort,
  advertisedHost: matching(`${HOST}?`),
  public: z.boolean(),
  sourceRanges,
  annotations: strings,
  loadBalancerClass: z.string(),
  externalTrafficPolicy: z.enum(['', 'Cluster', 'Local']),
});

const tenancy = z.strictObject({
  observe: z.enum(['Anyone', 'Granted']),
  grants: z.array(
    z.strictObject({
      namespace: dnsLabel,
      topics: z.array(matching('[a-zA-Z0-9._-]*\\*?').min(1)).min(1),
      allow: z.array(z.enum(['Observe', 'Enforce', 'DeadLetter', 'Samples'])).min(1),
    }),
  ),
  namespaceQuotaKiB: z.int().min(1),
});

const webConsole = z.strictObject({
  enabled: z.boolean(),
  // The URL may have no path, because the console is served from the root of its host.
  url: matching('(https?://[^\\s"\'`{}/]+/?)?'),
  grafanaUrl: optionalUrl,
  requireLogin: z.boolean().nullable().optional(),
  viewerTokenSecret: secretKey,
  readRecords: z
    .array(
      z.strictObject({
        to: matching('(token|group):.+'),
        topics: z.array(matching('([-A-Za-z0-9._]+[*]?|[*])')).min(1),
        ownOnly: z.boolean().optional(),
      }),
    )
    .optional(),
  oidc: z.strictObject({
    issuer: optionalUrl,
    clientId: z.string(),
    clientSecret: secretKey,
    sessionSecret: secretKey,
    extraScopes: z.array(z.string().min(1)),
    groupsClaim: z.string().min(1),
    adminGroups: z.array(z.string().min(1)),
    viewerGroups: z.array(z.string().min(1)),
    viewerDomains: z.array(matching('[^@\\s]+')).optional(),
    ownerGroups: z.record(matching('[^=]+'), z.array(z.string().min(1)).min(1)).optional(),
  }),
  service: z.strictObject({
    type: z.enum(['ClusterIP', 'NodePort', 'LoadBalancer']),
    public: z.boolean().optional(),
    sourceRanges: sourceRanges.optional(),
    annotations: strings,
  }),
  ingress: z.strictObject({
    enabled: z.boolean(),
    host: optionalName,
    className: optionalName,
    tlsSecretName: optionalName,
    annotations: strings,
  }),
});

const monitoring = z.strictObject({
  labels: strings,
  podMonitor: z.strictObject({ enabled: z.boolean(), interval: matching('[1-9][0-9]*[sm]') }),
  alerts: z.strictObject({
    enabled: z.boolean(),
    platformOwner: matching('[A-Za-z0-9][-A-Za-z0-9._ ]*'),
    resolveAfterSeconds: z.int().min(5).max(3600),
    failureRate: z.number().gt(0).max(1),
  }),
  dashboard: z.strictObject({ enabled: z.boolean(), labels: strings, annotations: strings }),
});

export const chartValues = z.strictObject({
  kafka,
  schemaRegistry: schemaRegistry.optional(),
  image: z.strictObject({
    repository: z.string(),
    // `--set image.tag=1` arrives as a number.
    tag: z.union([z.string(), z.int()]),
    pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
    pullSecrets: z.array(z.string().min(1)),
  }),
  gateway: dnsLabel.max(30),
  service,
  tls: z.strictObject({
    certificateSecret,
    clientCaSecret: secretKey,
    sniDomain: optionalName,
    securedBy: z.enum(['', 'Mesh', 'SASL']).optional(),
  }),
  proxy,
  tenancy,
  lists: z
    .strictObject({
      readConfigMaps: z.boolean(),
      volumes: z.record(dnsLabel, passThrough),
    })
    .optional(),
  sidecar: z.strictObject({
    enabled: z.boolean(),
    port: listenPort,
    adminPort: listenPort,
    resources,
  }),
  auditor: workload.extend({
    credentials: credentials.optional(),
    monitorMemoryMiB: z.int().min(16).max(65_536).optional(),
    adminTokenSecret: secretKey,
    extraArgs: z.array(z.string()),
  }),
  console: webConsole,
  operator: workload,
  networkPolicy: z.strictObject({
    enabled: z.boolean(),
    clients: z.array(passThrough),
    monitoring: z.array(passThrough),
    console: z.array(passThrough),
  }),
  monitoring,
  crds: z.strictObject({ install: z.boolean(), keep: z.boolean() }),
  logLevel: z.enum(['debug', 'info', 'warn', 'error']),
  clusterDomain: optionalName.min(1),
  // Helm adds `global` to the values when this chart is used as a subchart.
  global: passThrough.optional(),
});

export type ChartValues = z.infer<typeof chartValues>;
export type WorkloadValues = z.infer<typeof workload>;
export type Tenancy = z.infer<typeof tenancy>;
export type CredentialValues = z.infer<typeof credentials>;
export type RegistryValues = z.infer<typeof schemaRegistry>;
export type SecretKey = z.infer<typeof secretKey>;
export type CertificateSecret = z.infer<typeof certificateSecret>;
