/** Which host clients are told, and which broker gets which port. */
import type { LoadedStatus } from '@kafka-gatekeeper/crds';
import type { V1Service } from '@kubernetes/client-node';
import type { Config } from '../config/config.ts';
import type { Wire } from '../kube/objects.ts';

const FIRST_IDS = Array.from({ length: 16 }, (_, id) => id);
/** The chart keeps this many ports after the bootstrap port free. */
export const MAX_BROKER_PORTS = 256;
export const BROKER_PORT_PREFIX = 'b-';

export interface Addressing {
  advertise: string;
  brokerIds: number[];
  advertisedPorts: number;
}

export interface AddressingInput {
  config: Config;
  previous: Partial<Addressing> | undefined;
  service: Wire<V1Service> | undefined;
  /** Every proxy that runs. Undefined stands for one that serves and has not yet answered. */
  proxies: readonly (LoadedStatus | undefined)[];
}

export function planAddressing({
  config,
  previous,
  service,
  proxies,
}: AddressingInput): Addressing {
  const exposed = (service?.spec?.ports ?? [])
    .filter(({ name }) => name?.startsWith(BROKER_PORT_PREFIX))
    .sort((a, b) => a.port - b.port)
    .map(({ name }) => Number(name!.slice(BROKER_PORT_PREFIX.length)));
  // Clients cache ports, so the order must outlive even the loss of its ConfigMap.
  const known = previous?.brokerIds ?? (exposed.length > 0 ? exposed : FIRST_IDS);
  const discovered = proxies
    .flatMap((status) => status?.discoveredBrokerIds ?? [])
    .sort((a, b) => a - b);
  const brokerIds = [...new Set([...known, ...discovered])].slice(0, MAX_BROKER_PORTS);

  const bound = proxies.map((status) => status?.brokerIds.length ?? 0);
  const everywhere = Math.min(brokerIds.length, exposed.length, ...bound);
  return {
    advertise: assignedHost(config, service) ?? serviceHost(config),
    brokerIds,
    advertisedPorts: Math.max(previous?.advertisedPorts ?? known.length, everywhere),
  };
}

function serviceHost({ name, namespace, values }: Config): string {
  return `${name}.${namespace}.svc.${values.clusterDomain}`;
}

/** Undefined while a load balancer is pending. */
function assignedHost(config: Config, service: Wire<V1Service> | undefined): string | undefined {
  const { tls, service: wanted } = config.values;
  if (tls.sniDomain) return `bootstrap.${tls.sniDomain}`;
  if (wanted.advertisedHost) return wanted.advertisedHost.replace(/^\[(.*)\]$/, '$1');
  if (wanted.type === 'ClusterIP') return serviceHost(config);
  const [ingress] = service?.status?.loadBalancer?.ingress ?? [];
  return ingress?.hostname || ingress?.ip;
}

export function isPending(config: Config, service: Wire<V1Service> | undefined): boolean {
  return assignedHost(config, service) === undefined;
}

export function bootstrapServer(config: Config, { advertise }: Addressing): string {
  return `${advertise.includes(':') ? `[${advertise}]` : advertise}:${config.values.service.port}`;
}

/** A sidecar is its own only replica, so each of its ports can be advertised at once. */
export function sidecarAddressing({ brokerIds }: Addressing): Addressing {
  return { advertise: '127.0.0.1', brokerIds, advertisedPorts: brokerIds.length };
}

export function hasAddressing(status: LoadedStatus, wanted: Addressing): boolean {
  return (
    status.advertise === wanted.advertise &&
    status.brokerIds.length === wanted.brokerIds.length &&
    status.advertisedPorts === wanted.advertisedPorts
  );
}
