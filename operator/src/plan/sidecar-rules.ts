/** Which of the gateway's resources the sidecars of one namespace get. */
import type { Resource } from '@kafka-gatekeeper/crds';
import { forFirstRelease, withoutAuditorFields } from './first-release.ts';
import { type Shards, ShardSet } from './shard-set.ts';
import { keyOf } from './submission.ts';
import { grantedPart, mayObserveSome, type TenancyPolicy } from './tenancy.ts';

export interface SidecarRulesInput {
  namespace: string;
  policy: TenancyPolicy;
  /** What the gateway's own proxies get. */
  shards: Shards;
  /** What the namespace has now. Given only while a sidecar of the first release runs there. */
  olderCopy?: Shards;
}

export interface SidecarRules {
  shards: Shards;
  /** One version of each resource: the one that a sidecar will use. */
  resources: Resource[];
  /** The keys of the resources whose version in force is too new for the namespace. */
  heldBack: Set<string>;
}

export function planSidecarRules(input: SidecarRulesInput): SidecarRules {
  const { namespace, policy } = input;
  const olderCopy = input.olderCopy && new ShardSet(input.olderCopy);
  const heldBack = new Set<string>();

  const visiblePart = (resource: Resource): Resource | undefined => {
    const topics = resource.spec.topics.filter((topic) => mayObserveSome(policy, namespace, topic));
    if (topics.length === resource.spec.topics.length) return resource;
    if (topics.length === 0) return undefined;
    return { ...resource, spec: { ...resource.spec, topics } } as Resource;
  };

  const copyOf = (resource: Resource): Resource | undefined => {
    const visible = visiblePart(resource);
    if (!visible || !olderCopy) return visible;
    const needed = withoutAuditorFields(visible);
    if (forFirstRelease(needed)) return needed;
    heldBack.add(keyOf(resource));
    const older = olderCopy.get(keyOf(resource));
    if (!older || older.metadata.uid !== resource.metadata.uid) return undefined;
    // Grants may have been withdrawn since it was copied.
    const granted = grantedPart(policy, older);
    return granted && visiblePart(granted);
  };

  const shards = input.shards.map((shard) => shard.flatMap((resource) => copyOf(resource) ?? []));
  const copied = new ShardSet(shards);
  const keys = new Set(shards.flat().map(keyOf));
  return { shards, resources: [...keys].map((key) => copied.get(key)!), heldBack };
}
