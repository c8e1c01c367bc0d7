/** What the proxies have loaded, set against what they should have. */
import type { AuditorStatus, LoadedStatus, Resource } from '@kafka-gatekeeper/crds';
import { type Addressing, hasAddressing } from './addressing.ts';
import type { Rollout } from './status.ts';

export const versionOf = (of: { uid?: string; generation?: number }): string =>
  `${of.uid}@${of.generation}`;

type Loaded = Pick<LoadedStatus, 'resources'>;

const indexes = new WeakMap<Loaded, Set<string>>();

export function hasLoaded(status: Loaded, resource: Resource): boolean {
  if (!indexes.has(status)) indexes.set(status, new Set(status.resources.map(versionOf)));
  return indexes.get(status)!.has(versionOf(resource.metadata));
}

/** All that one pod should have. */
export interface Target {
  /** Changes whenever one of the pod's files does. */
  revision: string;
  resources: readonly Resource[];
  /** Absent under SNI, where the proxy takes no addressing from its files. */
  addressing?: Addressing;
}

export function hasTarget(status: LoadedStatus, { resources, addressing }: Target): boolean {
  return (
    status.resources.length === resources.length &&
    resources.every((resource) => hasLoaded(status, resource)) &&
    (!addressing || hasAddressing(status, addressing))
  );
}

export function hasPolicies(status: AuditorStatus, { resources }: Target): boolean {
  const isPolicy = ({ kind }: { kind: string }): boolean => kind === 'AuditPolicy';
  const policies = resources.filter(isPolicy);
  return (
    status.resources.filter(isPolicy).length === policies.length &&
    policies.every((policy) => hasLoaded(status, policy))
  );
}

/** `ready` has an entry for each ready proxy, undefined until it has answered. */
export function rolloutOf(
  resource: Resource | undefined,
  ready: readonly (LoadedStatus | undefined)[],
  addressing: Addressing | undefined,
): Rollout {
  if (ready.length === 0) return 'NoProxy';
  if (!resource || ready.some((status) => status && !hasLoaded(status, resource))) return 'Lacking';
  // Whoever waits for Ready connects next, so every broker must be reachable by then.
  const reachable = (status: LoadedStatus): boolean =>
    !addressing ||
    (hasAddressing(status, addressing) && status.advertisedPorts === status.brokerIds.length);
  return ready.every((status) => status && reachable(status)) ? 'Loaded' : 'Unconfirmed';
}
