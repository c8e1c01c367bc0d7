/** Adds the proxy to a pod as a native sidecar: an init container with `restartPolicy: Always`. */
import { GROUP } from '@kafka-gatekeeper/crds';
import type { V1Container, V1Pod } from '@kubernetes/client-node';
import type { OperatorConfig } from '../config/config.ts';
import { clusterScopedName, gatewayLabels, SIDECAR_CONTAINER } from '../config/names.ts';
import type { ChartValues } from '../config/values.ts';
import { MAX_BROKER_PORTS } from '../plan/addressing.ts';
import { mayRunSidecars, tenancyPolicyOf } from '../plan/tenancy.ts';
import { baseContainer, httpProbe } from '../render/container.ts';
import { proxyContainerCommand } from '../render/proxy.ts';

/** The non-root user that the image runs as. */
const USER_ID = 1000;

export interface PatchOperation {
  op: 'add';
  path: string;
  value: unknown;
}

export type Injection = { patch: PatchOperation[] } | { refusal: string };

export const sidecarConfigMapPrefix = (config: OperatorConfig): string =>
  `${clusterScopedName(config)}-sidecar`;

export function hasSidecar({ spec }: Pick<V1Pod, 'spec'>): boolean {
  return (spec?.initContainers ?? []).some(({ name }) => name === SIDECAR_CONTAINER);
}

export function injectSidecar(config: OperatorConfig, namespace: string, pod: V1Pod): Injection {
  if (!mayRunSidecars(tenancyPolicyOf(config), namespace)) {
    return {
      refusal: `a sidecar needs a grant, and namespace ${namespace} has none. The gateway's administrator can give it Observe on the pod's topics in the chart's tenancy.grants.`,
    };
  }
  if (hasSidecar(pod)) return { patch: [] };
  const refusal = portConflict(config.values, pod);
  if (refusal) return { refusal };

  const { port, adminPort, resources } = config.values.sidecar;
  const values = withPodSecrets(config.values, pod.metadata?.annotations ?? {});
  if (sharesCertificate(values)) {
    return {
      refusal: `the relay certificate is also the sidecar's own, so the pod would get the sidecar's rights. Name another in the annotation ${GROUP}/relay-certificate-secret.`,
    };
  }
  const listVolumes = listVolumesOf(namespace, pod);
  if (typeof listVolumes === 'string') return { refusal: listVolumes };
  const command = proxyContainerCommand(
    // The gateway's list volumes name objects in the gateway's namespace, which this pod lacks.
    { ...values, lists: undefined },
    sidecarConfigMapPrefix(config),
    `127.0.0.1:${port}`,
    adminPort,
  );
  command.flag('sidecar', true);
  for (const [ruleNamespace, volume] of listVolumes) command.mountLists(ruleNamespace, volume);
  const container: V1Container = {
    ...baseContainer(config, SIDECAR_CONTAINER, adminPort, resources),
    ...command.container(),
    restartPolicy: 'Always',
    // The kubelet starts the pod's later containers only after this startup probe has passed.
    startupProbe: httpProbe('/readyz', adminPort, 1, 300),
  };
  if (pod.spec?.securityContext?.runAsUser === 0) container.securityContext!.runAsUser = USER_ID;

  const pullSecrets = new Set([
    ...(pod.spec?.imagePullSecrets ?? []).map(({ name }) => name),
    ...values.image.pullSecrets,
  ]);
  // The sidecar starts before the pod's own init containers, so that they can reach Kafka. It
  // starts after a service mesh's containers, because its own traffic goes through the mesh.
  const initContainers = pod.spec?.initContainers ?? [];
  const lastOfMesh = initContainers.findLastIndex(({ name }) => MESH_CONTAINER.test(name));
  const replacements = {
    '/metadata/labels': { ...pod.metadata?.labels, ...gatewayLabels(config, 'sidecar') },
    '/metadata/annotations': { ...pod.metadata?.annotations, ...command.annotations },
    '/spec/initContainers': initContainers.toSpliced(lastOfMesh + 1, 0, container),
    '/spec/volumes': [...(pod.spec?.volumes ?? []), ...command.volumes()],
    '/spec/imagePullSecrets': [...pullSecrets].map((name) => ({ name })),
  };
  return {
    patch: Object.entries(replacements).map(([path, value]) => ({ op: 'add', path, value })),
  };
}

const LIST_VOLUMES_ANNOTATION = `${GROUP}/list-volumes`;
const LIST_VOLUME = /^(?:(?<ruleNamespace>[-a-z0-9]+)=)?(?<volume>[-a-z0-9]+)$/;

/**
 * Reads an annotation such as `finops=accounts,own`, which gives the rules of a namespace one of
 * the pod's volumes. The namespace defaults to the pod's. Returns a refusal if it is wrong.
 */
function listVolumesOf(namespace: string, { metadata, spec }: V1Pod): Map<string, string> | string {
  const volumes = new Map<string, string>();
  const items = metadata?.annotations?.[LIST_VOLUMES_ANNOTATION]?.split(',') ?? [];
  for (const item of items.map((each) => each.trim())) {
    const { ruleNamespace = namespace, volume } = LIST_VOLUME.exec(item)?.groups ?? {};
    if (!volume || !spec?.volumes?.some(({ name }) => name === volume)) {
      return `the annotation ${LIST_VOLUMES_ANNOTATION} has "${item}". Write VOLUME or NAMESPACE=VOLUME, with one of the pod's volumes.`;
    }
    if (volumes.has(ruleNamespace)) {
      return `the annotation ${LIST_VOLUMES_ANNOTATION} gives namespace ${ruleNamespace} two volumes. Join them in a projected volume.`;
    }
    volumes.set(ruleNamespace, volume);
  }
  return volumes;
}

function sharesCertificate({ kafka }: ChartValues): boolean {
  const relay = kafka.tls.relayCertificateSecret;
  const own = kafka.credentials.certificateSecret;
  return relay.name !== '' && relay.name === own.name && relay.certKey === own.certKey;
}

const MESH_CONTAINER = /^(istio|linkerd)-(init|proxy|validation)$/;

function portConflict({ sidecar }: ChartValues, { spec }: V1Pod): string | undefined {
  if (spec?.hostNetwork) {
    return "a pod with hostNetwork cannot have the sidecar, which would serve the node's every process. Use the gateway's Service.";
  }
  const lastPort = sidecar.port + MAX_BROKER_PORTS;
  const sidecarNeeds = (port: number): boolean =>
    port === sidecar.adminPort || (port >= sidecar.port && port <= lastPort);
  const containers = [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
  for (const { name, ports = [] } of containers) {
    const taken = ports.find(({ containerPort }) => sidecarNeeds(containerPort));
    if (taken) {
      return `container ${name} uses port ${taken.containerPort}, and the sidecar needs ${sidecar.port} to ${lastPort} and ${sidecar.adminPort}. Move it, or change the chart's sidecar.port or sidecar.adminPort.`;
    }
  }
  return undefined;
}

/**
 * Returns the values with the Secret names that the pod's annotations override. The gateway's
 * Secrets are never copied to a team's namespace, so a sidecar mounts Secrets from its pod's own
 * namespace, by default under the same names as the gateway's.
 */
function withPodSecrets(values: ChartValues, annotations: Record<string, string>): ChartValues {
  const kafka = structuredClone(values.kafka);
  const named = (what: string): string | undefined => annotations[`${GROUP}/${what}-secret`];
  const { tls, credentials } = kafka;
  tls.caSecret.name = named('ca') ?? tls.caSecret.name;
  tls.relayCertificateSecret.name = named('relay-certificate') ?? tls.relayCertificateSecret.name;
  credentials.certificateSecret.name = named('certificate') ?? credentials.certificateSecret.name;
  const sasl = named('sasl');
  if (sasl) {
    const username = annotations[`${GROUP}/sasl-username`] ?? '';
    credentials.sasl = { ...credentials.sasl, secretName: sasl, username };
  }
  const schemaRegistry = structuredClone(values.schemaRegistry);
  if (schemaRegistry) {
    const { basicAuthSecret, tokenSecret, caSecret, certificateSecret } = schemaRegistry;
    const login = tokenSecret.name ? tokenSecret : basicAuthSecret;
    login.name = named('registry') ?? login.name;
    caSecret.name = named('registry-ca') ?? caSecret.name;
    certificateSecret.name = named('registry-certificate') ?? certificateSecret.name;
  }
  return { ...values, kafka, schemaRegistry };
}
