/** Decides which version of each resource is in force, and in which shard. */
import type { Resource } from '@kafka-gatekeeper/crds';
import { deadLetterRefusal, deadLetterTopic } from './dead-letters.ts';
import { forFirstRelease } from './first-release.ts';
import type { Refusal } from './refusal.ts';
import { SHARD_BYTES, SHARD_COUNT, type Shards, ShardSet, sizeOf } from './shard-set.ts';
import { keyOf, type Submission } from './submission.ts';
import { grantedPart, type TenancyPolicy, tenancyRefusal, without } from './tenancy.ts';

export interface Outcome {
  /** What the proxies are given: the submission, or the last good version if it is refused. */
  inForce?: Resource;
  refusal?: Refusal;
}

export interface RulePlan {
  shards: Shards;
  outcomes: ReadonlyMap<string, Outcome>;
}

export interface RulePlanInput {
  submissions: readonly Submission[];
  /** The last plan's shards. They are the only memory of last good versions. */
  previous: Shards;
  policy: TenancyPolicy;
  /** Whether every proxy has this very version. */
  isLoaded: (resource: Resource) => boolean;
  /** Whether a proxy or an auditor of the first release still reads the shards. */
  hasOlderPods?: boolean;
}

const OLDER_PROXIES: Refusal = {
  reason: 'OlderProxies',
  message: 'This generation waits for the upgrade to replace the pods that cannot read it.',
};

export function planRules(input: RulePlanInput): RulePlan {
  const { submissions, previous, policy, isLoaded, hasOlderPods } = input;
  // Where room is short, the older resource has it.
  const ordered = submissions
    .map((submission) => ({
      ...submission,
      refusal: submission.resource
        ? tenancyRefusal(policy, submission.resource)
        : submission.refusal,
    }))
    .sort((a, b) => (a.createdAt + a.key < b.createdAt + b.key ? -1 : 1));

  const uids = new Map(ordered.map(({ key, uid }) => [key, uid]));
  const granted = revise(previous, (held) => {
    if (uids.get(keyOf(held)) !== held.metadata.uid) return undefined;
    return grantedPart(policy, held);
  });
  const lastGood = new ShardSet(granted);
  const all = ordered.flatMap(
    ({ key, resource, refusal }) => (refusal ? lastGood.get(key) : resource) ?? [],
  );
  const shards = new ShardSet(
    revise(granted, (held) =>
      deadLetterRefusal(policy, held, all, true) ? without(['DeadLetter'], held) : held,
    ),
  );

  const quota = new Quota(policy);
  for (const { key } of ordered) quota.add(shards.get(key), 1);

  const admit = (resource: Resource, held: Resource | undefined): Refusal | undefined => {
    const established = deadLetterTopic(held) === deadLetterTopic(resource);
    const refusal =
      deadLetterRefusal(policy, resource, all, established) ?? quota.refusal(resource, held);
    if (refusal) return refusal;
    if (hasOlderPods && !forFirstRelease(resource)) return OLDER_PROXIES;
    if (!shards.put(resource)) return noRoom(resource);
    quota.add(held, -1);
    quota.add(resource, 1);
    return undefined;
  };

  const outcomes = new Map<string, Outcome>();
  for (const submission of ordered) {
    const { key, resource } = submission;
    const refusal = submission.refusal ?? admit(resource!, shards.get(key));
    const inForce = shards.get(key);
    if (inForce && isLoaded(inForce)) shards.settle(key);
    outcomes.set(key, { inForce, refusal });
  }
  return { shards: shards.toArray(), outcomes };
}

function revise(shards: Shards, change: (held: Resource) => Resource | undefined): Shards {
  return shards.map((shard) => shard.flatMap((held) => change(held) ?? []));
}

const kib = (bytes: number): string => `${Math.ceil(bytes / 1024)} KiB`;

function noRoom(resource: Resource): Refusal {
  const size = sizeOf(resource);
  const message =
    size > SHARD_BYTES
      ? `The resource takes ${kib(size)}, and the limit is ${kib(SHARD_BYTES)}. Split it.`
      : `None of the gateway's ${SHARD_COUNT} ConfigMaps has room for ${kib(size)} more. Remove unused rules.`;
  return { reason: 'OverQuota', message };
}

/** Keeps one namespace from taking the room that the others need. */
class Quota {
  readonly #policy: TenancyPolicy;
  readonly #used = new Map<string | undefined, number>();

  constructor(policy: TenancyPolicy) {
    this.#policy = policy;
  }

  add(resource: Resource | undefined, sign: 1 | -1): void {
    const namespace = resource?.metadata.namespace;
    this.#used.set(namespace, (this.#used.get(namespace) ?? 0) + sign * sizeOf(resource));
  }

  refusal(resource: Resource, replaced: Resource | undefined): Refusal | undefined {
    const { namespace } = resource.metadata;
    const { home, namespaceQuotaKiB } = this.#policy;
    const growth = sizeOf(resource) - sizeOf(replaced);
    const total = (this.#used.get(namespace) ?? 0) + growth;
    if (namespace === home || growth <= 0 || total <= namespaceQuotaKiB * 1024) return undefined;
    return {
      reason: 'OverQuota',
      message: `With this, namespace ${namespace} would pass the ${namespaceQuotaKiB} KiB of rules that the chart's tenancy.namespaceQuotaKiB allows.`,
    };
  }
}
