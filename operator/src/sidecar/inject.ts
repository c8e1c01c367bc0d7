/** Adds the proxy to a pod as a native sidecar. */
import { GROUP } from '@kafka-gatekeeper/crds';
import type { V1Container, V1Pod } from '@kubernetes/client-node';
import type { Config } from '../config/config.ts';
import { clusterName, gatewayLabels, SIDECAR_CONTAINER } from '../config/names.ts';
import type { Values } from '../config/values.ts';
import { MAX_BROKER_PORTS } from '../plan/addressing.ts';
import { mayRunSidecars, policyOf } from '../plan/tenancy.ts';
import { baseContainer, probe } from '../render/container.ts';
import { proxyInvocation } from '../render/proxy.ts';

/** The user of the image. */
const USER_ID = 1000;

export interface PatchOperation {
  op: 'add';
  path: string;
  value: unknown;
}

export type Injection = { patch: PatchOperation[] } | { refusal: string };

export const mirrorPrefix = (config: Config): string => `${clusterName(config)}-sidecar`;

export function hasSidecar({ spec }: Pick<V1Pod, 'spec'>): boolean {
  return (spec?.initContainers ?? []).some(({ name }) => name === SIDECAR_CONTAINER);
}

export function inject(config: Config, namespace: string, pod: V1Pod): Injection {
  if (!mayRunSidecars(policyOf(config), namespace)) {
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
  const invocation = proxyInvocation(values, mirrorPrefix(config), `127.0.0.1:${port}`, adminPort);
  const container: V1Container = {
    ...baseContainer(config, SIDECAR_CONTAINER, adminPort, resources),
    ...invocation.container(),
    restartPolicy: 'Always',
    // The pod's own containers start only once this has passed.
    startupProbe: probe('/readyz', adminPort, 1, 300),
  };
  if (pod.spec?.securityContext?.runAsUser === 0) container.securityContext!.runAsUser = USER_ID;

  const pullSecrets = new Set([
    ...(pod.spec?.imagePullSecrets ?? []).map(({ name }) => name),
    ...values.image.pullSecrets,
  ]);
  // First in line, so that init containers can produce too, but behind a mesh's own proxy.
  const others = pod.spec?.initContainers ?? [];
  const at = others.findLastIndex(({ name }) => MESH_CONTAINER.test(name)) + 1;
  const replacements = {
    '/metadata/labels': { ...pod.metadata?.labels, ...gatewayLabels(config, 'sidecar') },
    '/metadata/annotations': { ...pod.metadata?.annotations, ...invocation.annotations },
    '/spec/initContainers': others.toSpliced(at, 0, container),
    '/spec/volumes': [...(pod.spec?.volumes ?? []), ...invocation.volumes()],
    '/spec/imagePullSecrets': [...pullSecrets].map((name) => ({ name })),
  };
  return {
    patch: Object.entries(replacements).map(([path, value]) => ({ op: 'add', path, value })),
  };
}

function sharesCertificate({ kafka }: Values): boolean {
  const relay = kafka.tls.relayCertificateSecret;
  const own = kafka.credentials.certificateSecret;
  return relay.name !== '' && relay.name === own.name && relay.certKey === own.certKey;
}

const MESH_CONTAINER = /^(istio|linkerd)-(init|proxy|validation)$/;

function portConflict({ sidecar }: Values, { spec }: V1Pod): string | undefined {
  if (spec?.hostNetwork) {
    return "a pod with hostNetwork cannot have the sidecar, which would serve the node's every process. Use the gateway's Service.";
  }
  const lastPort = sidecar.port + MAX_BROKER_PORTS;
  for (const { name, ports = [] } of [
    ...(spec?.initContainers ?? []),
    ...(spec?.containers ?? []),
  ]) {
    const taken = ports.find(
      ({ containerPort: port }) =>
        port === sidecar.adminPort || (port >= sidecar.port && port <= lastPort),
    );
    if (taken) {
      return `container ${name} uses port ${taken.containerPort}, and the sidecar needs ${sidecar.port} to ${lastPort} and ${sidecar.adminPort}. Move it, or change the chart's sidecar.port or sidecar.adminPort.`;
    }
  }
  return undefined;
}

/**
 * The gateway's Secrets are never copied to a team's namespace. A sidecar mounts those of the
 * same names there, or the ones that its pod names.
 */
function withPodSecrets(values: Values, annotations: Record<string, string>): Values {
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
  return { ...values, kafka };
}
