/** Decides which host the proxies advertise to Kafka clients, and which broker gets which port. */
import type { LoadedStatus } from '@kafka-gatekeeper/crds';
import type { V1Service } from '@kubernetes/client-node';
import type { OperatorConfig } from '../config/config.ts';
import type { KubeJson } from '../kube/objects.ts';

/** The broker ids that get a port before any broker has been discovered. */
const INITIAL_BROKER_IDS = Array.from({ length: 16 }, (_, id) => id);
/**
 * The most brokers that can get a port. The chart keeps this many ports free after the bootstrap
 * port.
 */
export const MAX_BROKER_PORTS = 256;
export const BROKER_PORT_PREFIX = 'b-';

export interface GatewayAddressing {
  /** The host that the proxies give clients in place of each broker's own. */
  advertise: string;
  /** The brokers that get a port, in order. The first gets the port after the bootstrap port. */
  brokerIds: number[];
  /** How many of the broker ports, counted from the first, may be advertised to clients. */
  advertisedPorts: number;
}

export interface AddressingInput {
  config: OperatorConfig;
  previous: Partial<GatewayAddressing> | undefined;
  service: KubeJson<V1Service> | undefined;
  /**
   * The `/status` of each running proxy, or undefined for a ready proxy that has not answered yet.
   */
  proxies: readonly (LoadedStatus | undefined)[];
}

export function planAddressing({
  config,
  previous,
  service,
  proxies,
}: AddressingInput): GatewayAddressing {
  const idsOnService = brokerIdsOf(service);
  // Clients cache each broker's port, so the order must never change. If the ConfigMap that holds
  // the order is lost, the Service's ports still show it.
  const known =
    previous?.brokerIds ?? (idsOnService.length > 0 ? idsOnService : INITIAL_BROKER_IDS);
  const discovered = proxies
    .flatMap((status) => status?.discoveredBrokerIds ?? [])
    .sort((a, b) => a - b);
  const brokerIds = [...new Set([...known, ...discovered])].slice(0, MAX_BROKER_PORTS);

  // A client may be sent to any proxy, so a new port is advertised only once the Service and every
  // proxy have it. An advertised port is never withdrawn.
  const portsPerProxy = proxies.map((status) => status?.brokerIds.length ?? 0);
  const openEverywhere = Math.min(brokerIds.length, idsOnService.length, ...portsPerProxy);
  const alreadyAdvertised = previous?.advertisedPorts ?? known.length;
  return {
    advertise: assignedHost(config, service) ?? serviceHost(config),
    brokerIds,
    advertisedPorts: Math.max(alreadyAdvertised, openEverywhere),
  };
}

/** The broker ids in the names of the Service's ports, in port order. */
function brokerIdsOf(service: KubeJson<V1Service> | undefined): number[] {
  return (service?.spec?.ports ?? [])
    .filter(({ name }) => name?.startsWith(BROKER_PORT_PREFIX))
    .sort((a, b) => a.port - b.port)
    .map(({ name }) => Number(name!.slice(BROKER_PORT_PREFIX.length)));
}

function serviceHost({ name, namespace, values }: OperatorConfig): string {
  return `${name}.${namespace}.svc.${values.clusterDomain}`;
}

/**
 * The host at which clients reach the gateway, or undefined while the load balancer has no address.
 */
function assignedHost(
  config: OperatorConfig,
  service: KubeJson<V1Service> | undefined,
): string | undefined {
  const { tls, service: wanted } = config.values;
  if (tls.sniDomain) return `bootstrap.${tls.sniDomain}`;
  if (wanted.advertisedHost) return wanted.advertisedHost.replace(/^\[(.*)\]$/, '$1');
  if (wanted.type === 'ClusterIP') return serviceHost(config);
  const [ingress] = service?.status?.loadBalancer?.ingress ?? [];
  return ingress?.hostname || ingress?.ip;
}

export function isAddressPending(
  config: OperatorConfig,
  service: KubeJson<V1Service> | undefined,
): boolean {
  return assignedHost(config, service) === undefined;
}

export function bootstrapServer(config: OperatorConfig, { advertise }: GatewayAddressing): string {
  const isIpv6 = advertise.includes(':');
  const host = isIpv6 ? `[${advertise}]` : advertise;
  return `${host}:${config.values.service.port}`;
}

/**
 * A sidecar has no Service and no other replicas to wait for, so it advertises every port at once.
 */
export function sidecarAddressing({ brokerIds }: GatewayAddressing): GatewayAddressing {
  return { advertise: '127.0.0.1', brokerIds, advertisedPorts: brokerIds.length };
}

export function hasAddressing(status: LoadedStatus, wanted: GatewayAddressing): boolean {
  return (
    status.advertise === wanted.advertise &&
    status.brokerIds.length === wanted.brokerIds.length &&
    status.advertisedPorts === wanted.advertisedPorts
  );
}
