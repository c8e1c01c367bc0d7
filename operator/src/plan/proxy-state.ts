/** Compares what a pod's `/status` says it has loaded with what the pod should have. */
import type { LoadedStatus, Resource } from '@kafka-gatekeeper/crds';
import { type GatewayAddressing, hasAddressing } from './addressing.ts';
import type { Rollout } from './status.ts';

export function versionKey(of: {
  uid?: string;
  generation?: number;
  listEdition?: number;
}): string {
  return `${of.uid}@${of.generation}.${of.listEdition ?? 0}`;
}

type Loaded = Pick<LoadedStatus, 'resources'>;

const indexes = new WeakMap<Loaded, Set<string>>();

export function hasLoaded(status: Loaded, resource: Resource): boolean {
  if (!indexes.has(status)) indexes.set(status, new Set(status.resources.map(versionKey)));
  return indexes.get(status)!.has(versionKey(resource.metadata));
}

/** What a pod should have loaded from the ConfigMaps that it mounts. */
export interface DesiredFiles {
  /** A hash that changes whenever one of the pod's ConfigMaps changes. */
  revision: string;
  resources: readonly Resource[];
  /**
   * The host and ports that the proxy should advertise. Absent when `tls.sniDomain` is set, because
   * the proxy then routes by host name and ignores them.
   */
  addressing?: GatewayAddressing;
}

export function hasDesiredFiles(status: LoadedStatus, desired: DesiredFiles): boolean {
  const { addressing } = desired;
  return hasResources(status, desired) && (!addressing || hasAddressing(status, addressing));
}

export function hasResources(status: Loaded, { resources }: DesiredFiles): boolean {
  return (
    status.resources.length === resources.length &&
    resources.every((resource) => hasLoaded(status, resource))
  );
}

/**
 * How far a resource has rolled out. `ready` holds the `/status` of each ready proxy, or undefined
 * for a proxy that has not answered yet.
 */
export function rolloutOf(
  resource: Resource | undefined,
  ready: readonly (LoadedStatus | undefined)[],
  addressing: GatewayAddressing | undefined,
): Rollout {
  if (ready.length === 0) return 'NoProxy';
  if (!resource) return 'Lacking';
  const someProxyLacksIt = ready.some((status) => status && !hasLoaded(status, resource));
  if (someProxyLacksIt) return 'Lacking';
  // A user who waits for the Ready condition connects a client next, so every broker must be
  // reachable through every proxy by then.
  const advertisesAllBrokers = (status: LoadedStatus): boolean => {
    if (!addressing) return true;
    return hasAddressing(status, addressing) && status.advertisedPorts === status.brokerIds.length;
  };
  const allConfirm = ready.every((status) => status && advertisesAllBrokers(status));
  return allConfirm ? 'Loaded' : 'Unconfirmed';
}
