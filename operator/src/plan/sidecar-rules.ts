/** Which of the gateway's resources the sidecars of one namespace get. */
import type { Resource } from '@kafka-gatekeeper/crds';
import { forFirstRelease, withoutAuditorFields } from './first-release.ts';
import { type Shards, ShardSet } from './shard-set.ts';
import { needsRegistry } from './subjects.ts';
import { keyOfResource } from './validation.ts';
import { grantedPart, mayObserveSome, type TenancyPolicy } from './tenancy.ts';

export interface SidecarRulesInput {
  namespace: string;
  policy: TenancyPolicy;
  /** The contents of the rule ConfigMaps that the gateway's own proxies get. */
  shards: Shards;
  /**
   * The contents of the namespace's rule ConfigMaps now. Set only while a sidecar there cannot read
   * every rule.
   */
  olderCopy?: Shards;
  /** Whether such sidecars lack only the registry. Otherwise one is of version 0.1.0. */
  onlyLacksRegistry?: boolean;
}

export interface SidecarRules {
  shards: Shards;
  /** The newest version of each resource in the shards, which is the one that a sidecar uses. */
  resources: Resource[];
  /**
   * The keys of the resources whose version in force the namespace does not get, because an old
   * sidecar there cannot parse it.
   */
  heldBack: Set<string>;
}

export function planSidecarRules(input: SidecarRulesInput): SidecarRules {
  const { namespace, policy } = input;
  const olderCopy = input.olderCopy && new ShardSet(input.olderCopy);
  const heldBack = new Set<string>();

  // A namespace must not learn the names of topics that it may not observe.
  const visiblePart = (resource: Resource): Resource | undefined => {
    const topics = resource.spec.topics.filter((topic) => mayObserveSome(policy, namespace, topic));
    if (topics.length === resource.spec.topics.length) return resource;
    if (topics.length === 0) return undefined;
    return { ...resource, spec: { ...resource.spec, topics } } as Resource;
  };

  const readableVersion = (resource: Resource): Resource | undefined => {
    if (input.onlyLacksRegistry) return needsRegistry(resource) ? undefined : resource;
    const needed = withoutAuditorFields(resource);
    return forFirstRelease(needed) && needed;
  };

  const copyOf = (resource: Resource): Resource | undefined => {
    const visible = visiblePart(resource);
    if (!visible || !olderCopy) return visible;
    const readable = readableVersion(visible);
    if (readable) return readable;
    // An old sidecar cannot parse this version, so the namespace keeps the version that it has.
    heldBack.add(keyOfResource(resource));
    const older = olderCopy.get(keyOfResource(resource));
    if (!older || older.metadata.uid !== resource.metadata.uid) return undefined;
    if (needsRegistry(older)) return undefined;
    // Grants may have been withdrawn since the older version was copied to the namespace.
    const granted = grantedPart(policy, older);
    return granted && visiblePart(granted);
  };

  const shards = input.shards.map((shard) => shard.flatMap((resource) => copyOf(resource) ?? []));
  const copied = new ShardSet(shards);
  const keys = new Set(shards.flat().map(keyOfResource));
  return { shards, resources: [...keys].map((key) => copied.get(key)!), heldBack };
}
