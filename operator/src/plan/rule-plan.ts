/**
 * Decides which version of each GatekeeperRule and AuditPolicy is in force, and which shard (one of
 * the rule ConfigMaps) holds it.
 */
import type { Resource } from '@kafka-gatekeeper/crds';
import { deadLetterRefusal, deadLetterTopic } from './dead-letters.ts';
import { forFirstRelease } from './first-release.ts';
import { largestListAdvice, type ListSupply, withListEntries } from './lists.ts';
import type { ResourceRefusal } from './refusal.ts';
import { SHARD_BYTES, SHARD_COUNT, type Shards, ShardSet, resourceBytes } from './shard-set.ts';
import {
  needsRegistry,
  noRegistryRefusal,
  type RegistryState,
  withSubjectAccess,
} from './subjects.ts';
import { keyOfResource, type ResourceValidation } from './validation.ts';
import { grantedPart, type TenancyPolicy, tenancyRefusal, withoutRights } from './tenancy.ts';

export interface ResourceOutcome {
  /**
   * The version that the proxies get: the newest generation, or the last good one if the newest is
   * refused.
   */
  inForce?: Resource;
  refusal?: ResourceRefusal;
}

export interface RulePlan {
  shards: Shards;
  outcomes: ReadonlyMap<string, ResourceOutcome>;
}

export interface RulePlanInput {
  validations: readonly ResourceValidation[];
  /**
   * The previous plan's rule ConfigMaps. Only they hold the last good version of a refused
   * resource.
   */
  previous: Shards;
  policy: TenancyPolicy;
  /** Whether every proxy has loaded this exact version of the resource. */
  isLoaded: (resource: Resource) => boolean;
  /** Whether a proxy or an auditor of version 0.1.0 still reads the rule ConfigMaps. */
  hasOlderPods?: boolean;
  /** Absent by default. */
  registry?: RegistryState;
  /** Must be given if a rule has a list in a file or a ConfigMap. */
  lists?: ListSupply;
}

/** A resource's validation result, which may also hold a refusal for a missing grant. */
type Candidate = Omit<ResourceValidation, 'refusal'> & { refusal?: ResourceRefusal };

const OLDER_PROXIES: ResourceRefusal = {
  reason: 'OlderProxies',
  message: 'This generation waits for the upgrade to replace the pods that cannot read it.',
};

export function planRules(input: RulePlanInput): RulePlan {
  const {
    validations,
    previous,
    policy,
    isLoaded,
    hasOlderPods,
    registry = 'Absent',
    lists,
  } = input;
  // Older resources come first, so that they win when a quota or the ConfigMaps are nearly full.
  const ordered = validations.map((each) => withTenancyRefusal(policy, each)).sort(oldestFirst);

  // Start from the previous plan, less deleted resources, those whose registry is gone, and
  // whatever is no longer granted.
  const uids = new Map(ordered.map(({ key, uid }) => [key, uid]));
  const stillGranted = revise(previous, (stored) => {
    const stillExists = uids.get(keyOfResource(stored)) === stored.metadata.uid;
    if (!stillExists || (registry === 'Absent' && needsRegistry(stored))) return undefined;
    return grantedPart(policy, withSubjectAccess(policy, stored));
  });
  const lastGood = new ShardSet(stillGranted);
  const candidates = ordered
    .map(({ key, resource, refusal }) => (refusal ? lastGood.get(key) : resource))
    .filter((candidate) => candidate !== undefined);

  // A rule in force stops writing dead letters if a rule now checks its dead-letter topic.
  const withoutConflicts = revise(stillGranted, (stored) => {
    const conflict = deadLetterRefusal(policy, stored, candidates, true);
    return conflict ? withoutRights(['DeadLetter'], stored) : stored;
  });
  const shards = new ShardSet(withoutConflicts);

  const quota = new Quota(policy);
  for (const { key } of ordered) quota.add(shards.get(key));

  /** Puts a new version in place of the stored one, or returns why it cannot. */
  const admit = (written: Resource, stored: Resource | undefined): ResourceRefusal | undefined => {
    if (registry === 'Absent' && needsRegistry(written)) return noRegistryRefusal(written);
    const completed = lists ? withListEntries(written, stored, lists) : { resource: written };
    if (completed.refusal) return completed.refusal;
    const resource = withSubjectAccess(policy, completed.resource);
    const alreadyInUse = deadLetterTopic(stored) === deadLetterTopic(resource);
    const conflict = deadLetterRefusal(policy, resource, candidates, alreadyInUse);
    if (conflict) return conflict;
    if (resourceBytes(resource) > SHARD_BYTES) return tooLarge(resource);
    const overQuota = quota.refusal(resource, stored);
    if (overQuota) return overQuota;
    if (hasOlderPods && !forFirstRelease(resource)) return OLDER_PROXIES;
    const isInForce = stored !== undefined && needsRegistry(stored);
    if (registry === 'RollingOut' && needsRegistry(resource) && !isInForce) return OLDER_PROXIES;
    if (!shards.put(resource)) return noRoom(resource);
    quota.remove(stored);
    quota.add(resource);
    return undefined;
  };

  const outcomes = new Map<string, ResourceOutcome>();
  for (const validation of ordered) {
    const { key, resource } = validation;
    const refusal = validation.refusal ?? admit(resource!, shards.get(key));
    const inForce = shards.get(key);
    if (inForce && isLoaded(inForce)) shards.dropOlderVersions(key);
    outcomes.set(key, { inForce, refusal });
  }
  return { shards: shards.toArray(), outcomes };
}

/** Adds a refusal to a valid resource that asks for more than its namespace is granted. */
function withTenancyRefusal(policy: TenancyPolicy, validation: ResourceValidation): Candidate {
  if (!validation.resource) return validation;
  return { ...validation, refusal: tenancyRefusal(policy, validation.resource) };
}

function oldestFirst(a: Candidate, b: Candidate): number {
  return a.createdAt + a.key < b.createdAt + b.key ? -1 : 1;
}

/** Replaces each resource with the result of `change`, and drops it if the result is undefined. */
function revise(shards: Shards, change: (stored: Resource) => Resource | undefined): Shards {
  return shards.map((shard) => shard.flatMap((stored) => change(stored) ?? []));
}

const kib = (bytes: number): string => `${Math.ceil(bytes / 1024)} KiB`;

function tooLarge(resource: Resource): ResourceRefusal {
  const size = resourceBytes(resource);
  const advice = largestListAdvice(resource, size) ?? 'Split it.';
  const message = `The resource takes ${kib(size)}, and the limit is ${kib(SHARD_BYTES)}. ${advice}`;
  return { reason: 'OverQuota', message };
}

function noRoom(resource: Resource): ResourceRefusal {
  const size = resourceBytes(resource);
  const advice = largestListAdvice(resource, size) ?? 'Remove unused rules.';
  const message = `None of the gateway's ${SHARD_COUNT} ConfigMaps has room for ${kib(size)} more. ${advice}`;
  return { reason: 'OverQuota', message };
}

/**
 * Counts the bytes of each namespace's resources, so that one namespace cannot fill the rule
 * ConfigMaps. The gateway's own namespace has no limit.
 */
class Quota {
  readonly #policy: TenancyPolicy;
  readonly #used = new Map<string | undefined, number>();

  constructor(policy: TenancyPolicy) {
    this.#policy = policy;
  }

  add(resource: Resource | undefined): void {
    if (resource) this.#adjust(resource, resourceBytes(resource));
  }

  remove(resource: Resource | undefined): void {
    if (resource) this.#adjust(resource, -resourceBytes(resource));
  }

  #adjust({ metadata: { namespace } }: Resource, bytes: number): void {
    const used = this.#used.get(namespace) ?? 0;
    this.#used.set(namespace, used + bytes);
  }

  refusal(resource: Resource, replaced: Resource | undefined): ResourceRefusal | undefined {
    const { namespace } = resource.metadata;
    const { gatewayNamespace, namespaceQuotaKiB } = this.#policy;
    const growth = resourceBytes(resource) - resourceBytes(replaced);
    const total = (this.#used.get(namespace) ?? 0) + growth;
    if (namespace === gatewayNamespace) return undefined;
    if (growth <= 0 || total <= namespaceQuotaKiB * 1024) return undefined;
    return {
      reason: 'OverQuota',
      message: `With this, namespace ${namespace} would pass the ${namespaceQuotaKiB} KiB of rules that the chart's tenancy.namespaceQuotaKiB allows.`,
    };
  }
}
