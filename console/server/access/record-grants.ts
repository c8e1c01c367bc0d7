/** Who may read which topics' records. Nobody may without a grant, whatever their role. */
import { topicMatches } from '@kafka-gatekeeper/crds';
import type { TopicGrant } from './schemas.ts';

export interface RecordGrant extends TopicGrant {
  readonly to: 'token' | 'group';
  /** A token's name or an OIDC group. The group `*` is everybody who logs in at the provider. */
  readonly name: string;
}

/** A caller who asks for records. It is plain data, so that a worker thread can be given it. */
export interface Reader {
  readonly name: string;
  readonly grants: readonly TopicGrant[];
  /** The caller's packed OIDC groups. Undefined for a token, which owns what bears its name. */
  readonly groups: string | undefined;
  readonly ownerGroups: readonly [owner: string, group: string][];
}

export type ReadScope = 'all' | 'own' | 'none';

export function isInternalTopic(topic: string, topicPrefix: string): boolean {
  return topic.startsWith('__') || topic.startsWith(`${topicPrefix}.`);
}

/** Other tools keep their state in topics such as `_schemas`, so a bare `*` leaves those out. */
function covers(pattern: string, topic: string): boolean {
  return pattern === '*' ? !topic.startsWith('_') : topicMatches(pattern, topic);
}

/** Which of a topic's records the grants open. The widest grant counts. */
export function scopeOf(
  grants: readonly TopicGrant[],
  topic: string,
  topicPrefix: string,
): ReadScope {
  const matching = grants.filter(({ topics }) => covers(topics, topic));
  if (matching.length === 0 || isInternalTopic(topic, topicPrefix)) return 'none';
  return matching.every(({ ownOnly }) => ownOnly) ? 'own' : 'all';
}
