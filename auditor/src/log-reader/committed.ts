import type { KafkaClient } from '@kafka-gatekeeper/kafka';
import { ErrorCode, KafkaError, ListGroups, OffsetFetch } from '@kafka-gatekeeper/wire';
import type { Surveyed } from './cluster.ts';

const GROUPS_PER_REQUEST = 50;
const CONSUMING_PROTOCOLS = new Set(['', 'consumer', 'streams']);
const NO_OFFSETS = new Set<number>([
  ErrorCode.GROUP_ID_NOT_FOUND,
  ErrorCode.GROUP_AUTHORIZATION_FAILED,
]);
/** The versions that take many groups, and still name their topics. */
const VERSIONS = { minVersion: 8, maxVersion: 9 };

/** Adds the offsets of the groups that one broker coordinates to their partitions, and names those in use. */
export async function readCommitted(
  kafka: KafkaClient,
  nodeId: number,
  partitions: readonly Surveyed[],
  withMembers: Set<string>,
): Promise<void> {
  const listed = await kafka.request(ListGroups, {}, { nodeId });
  if (listed.errorCode !== 0) throw new KafkaError(listed.errorCode, 'listing consumer groups');
  for (const { groupId, groupState } of listed.groups) {
    if (groupState !== 'Empty') withMembers.add(groupId);
  }
  const groups = listed.groups
    .filter(({ protocolType }) => CONSUMING_PROTOCOLS.has(protocolType))
    .map(({ groupId }) => ({ groupId, topics: null }));
  const byKey = new Map(partitions.map((each) => [`${each.partition} ${each.topic}`, each]));

  for (let at = 0; at < groups.length; at += GROUPS_PER_REQUEST) {
    const body = { groups: groups.slice(at, at + GROUPS_PER_REQUEST) };
    const response = await kafka.request(OffsetFetch, body, { nodeId, ...VERSIONS });
    for (const { groupId, errorCode, topics } of response.groups) {
      if (NO_OFFSETS.has(errorCode)) continue;
      if (errorCode !== 0) throw new KafkaError(errorCode, `reading the offsets of ${groupId}`);
      for (const { name, partitions: offsets } of topics) {
        for (const { partitionIndex, committedOffset } of offsets.filter(
          (it) => it.committedOffset >= 0,
        )) {
          const offset = Math.min(Number(committedOffset), Number.MAX_SAFE_INTEGER);
          byKey.get(`${partitionIndex} ${name}`)?.committed.push([groupId, offset]);
        }
      }
    }
  }
}
