/** Asks one broker about the groups that it coordinates. No broker knows the groups of another. */
import {
  ConsumerGroupDescribe,
  DescribeGroups,
  DescribeShareGroupOffsets,
  KafkaError,
  ListGroups,
  OffsetFetch,
  type OffsetFetchResponse,
} from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';
import type { PartitionId } from '../partition-id.ts';

const GROUPS_PER_REQUEST = 50;
/** The versions of OffsetFetch that take many groups, and still give topics by name. */
const MANY_GROUPS = { minVersion: 8, maxVersion: 9 };
const ONE_GROUP = { maxVersion: 7 };

export interface ListedGroup {
  readonly group: string;
  /** Kafka's name for the state, such as `Stable` or `Empty`. */
  readonly state: string;
  /** The rebalance protocol: `classic`, `consumer`, `share` or `streams`. */
  readonly type: string;
  /** What the members do, such as `consumer` or `connect`. Empty if the group never had members. */
  readonly protocolType: string;
}

export interface CommittedOffset extends PartitionId {
  readonly committed: number;
}

/** A group's committed offsets, or the coordinator's reason for not giving them. */
export type GroupOffsets = [group: string, offsets: CommittedOffset[] | KafkaError];

export async function listGroups(kafka: KafkaClient, nodeId: number): Promise<ListedGroup[]> {
  const { errorCode, groups } = await kafka.request(ListGroups, {}, { nodeId });
  if (errorCode !== 0) throw new KafkaError(errorCode, 'listing groups');
  return groups.map(({ groupId, groupState, groupType, protocolType }) => ({
    group: groupId,
    state: groupState,
    type: groupType.toLowerCase() || 'classic',
    protocolType,
  }));
}

/** Yields each group as its answer arrives, so a request that fails loses no earlier answer. */
export async function* committedOffsets(
  kafka: KafkaClient,
  nodeId: number,
  groups: readonly string[],
): AsyncGenerator<GroupOffsets> {
  const connection = await kafka.connection(nodeId);
  if (connection.versionOf(OffsetFetch, MANY_GROUPS) === undefined) {
    for (const groupId of groups) {
      const request = { groupId, topics: null };
      const response = await kafka.request(OffsetFetch, request, { nodeId, ...ONE_GROUP });
      yield groupOffsets(groupId, response);
    }
    return;
  }
  for (let at = 0; at < groups.length; at += GROUPS_PER_REQUEST) {
    const some = groups.slice(at, at + GROUPS_PER_REQUEST);
    const request = { groups: some.map((groupId) => ({ groupId, topics: null })) };
    const response = await kafka.request(OffsetFetch, request, { nodeId, ...MANY_GROUPS });
    for (const answer of response.groups) yield groupOffsets(answer.groupId, answer);
  }
}

function groupOffsets(
  group: string,
  { errorCode, topics }: Pick<OffsetFetchResponse, 'errorCode' | 'topics'>,
): GroupOffsets {
  if (errorCode !== 0) return [group, new KafkaError(errorCode, `reading the offsets of ${group}`)];
  const offsets: CommittedOffset[] = [];
  for (const { name: topic, partitions } of topics) {
    for (const { partitionIndex: partition, committedOffset } of partitions) {
      // Kafka stores any 64-bit number that a client commits. A negative one means no offset.
      const committed = Math.min(Number(committedOffset), Number.MAX_SAFE_INTEGER);
      if (committed >= 0) offsets.push({ topic, partition, committed });
    }
  }
  return [group, offsets];
}

/** Lists a group's members. Throws if the coordinator will not describe the group. */
export async function groupMembers(
  kafka: KafkaClient,
  nodeId: number,
  { group, type }: ListedGroup,
): Promise<{ clientId: string; host: string }[]> {
  const response =
    type === 'consumer'
      ? await kafka.request(ConsumerGroupDescribe, { groupIds: [group] }, { nodeId })
      : await kafka.request(DescribeGroups, { groups: [group] }, { nodeId });
  const { errorCode, members } = response.groups[0]!;
  if (errorCode !== 0) throw new KafkaError(errorCode, `describing ${group}`);
  // The broker prints an address as Java does, with a leading slash.
  return members.map(({ clientId, clientHost }) => ({
    clientId,
    host: clientHost.replace(/^\//, ''),
  }));
}

/**
 * The topics on which each share group has offsets, which it keeps even while it has no members.
 * A group that the coordinator will not describe is left out.
 */
export async function shareGroupTopics(
  kafka: KafkaClient,
  nodeId: number,
  groups: readonly string[],
): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  if (groups.length === 0) return found;
  const request = { groups: groups.map((groupId) => ({ groupId, topics: null })) };
  const response = await kafka.request(DescribeShareGroupOffsets, request, { nodeId });
  for (const { groupId, errorCode, topics } of response.groups) {
    const names = topics.map(({ topicName }) => topicName);
    if (errorCode === 0) found.set(groupId, names);
  }
  return found;
}
