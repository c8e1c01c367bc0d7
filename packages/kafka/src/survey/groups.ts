/** Asks one broker about the groups that it coordinates. No broker knows the groups of another. */
import {
  ConsumerGroupDescribe,
  DescribeGroups,
  DescribeShareGroupOffsets,
  KafkaError,
  ListGroups,
  OffsetFetch,
  Reader,
  WireError,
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

export interface GroupMember {
  readonly clientId: string;
  readonly host: string;
  readonly assigned: PartitionId[];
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
  { group, type, protocolType }: ListedGroup,
): Promise<GroupMember[]> {
  const response =
    type === 'consumer'
      ? await kafka.request(ConsumerGroupDescribe, { groupIds: [group] }, { nodeId })
      : await kafka.request(DescribeGroups, { groups: [group] }, { nodeId });
  const { errorCode, members } = response.groups[0]!;
  if (errorCode !== 0) throw new KafkaError(errorCode, `describing ${group}`);
  return members.map((member) => ({
    clientId: member.clientId,
    // The broker prints an address as Java does, with a leading slash.
    host: member.clientHost.replace(/^\//, ''),
    assigned:
      'assignment' in member
        ? member.assignment.topicPartitions.flatMap(({ topicName: topic, partitions }) =>
            partitions.map((partition) => ({ topic, partition })),
          )
        : classicAssignment(protocolType, member.memberAssignment),
  }));
}

/**
 * Reads the assignment that a classic group's leader wrote. The broker does not check these bytes,
 * and they are empty during a rebalance, so what cannot be read counts as no partitions.
 */
function classicAssignment(protocolType: string, bytes: Buffer): PartitionId[] {
  if (protocolType !== 'consumer') return [];
  const reader = new Reader(bytes);
  const assigned: PartitionId[] = [];
  try {
    // Every version begins with its number, and then the partitions by topic.
    reader.int16();
    for (let topics = reader.int32(); topics > 0; topics--) {
      const topic = reader.string(false) ?? '';
      for (let left = reader.int32(); left > 0; left--)
        assigned.push({ topic, partition: reader.int32() });
    }
    return assigned;
  } catch (error) {
    if (error instanceof WireError) return [];
    throw error;
  }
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
