/** Reads consumer groups and their lag. If a broker is down, the other groups are still listed. */
import {
  listOffsets,
  partitionKey,
  type KafkaClient,
  type PartitionId,
} from '@kafka-gatekeeper/kafka';
import {
  ConsumerGroupDescribe,
  DescribeGroups,
  KafkaError,
  ListGroups,
  OffsetFetch,
} from '@kafka-gatekeeper/wire';
import type { GroupInfo } from './schemas.ts';

export interface GroupListing {
  groups: GroupInfo[];
  unansweredBrokers: number[];
}

type Commit = PartitionId & { committed: number };
type Described = Omit<GroupInfo, 'offsets' | 'topics' | 'lag'> & { commits: Commit[] | null };

export async function readGroups(kafka: KafkaClient): Promise<GroupListing> {
  const metadata = await kafka.metadata();
  const unanswered = new Set<number>();
  const leaders = new Map<string, number | null>();
  for (const { name, partitions } of metadata.topics) {
    for (const { partitionIndex: partition, leaderId, replicaNodes } of partitions) {
      leaders.set(partitionKey({ topic: name!, partition }), leaderId < 0 ? null : leaderId);
      if (name === '__consumer_offsets' && leaderId < 0)
        for (const id of replicaNodes) unanswered.add(id);
    }
  }
  const answers = metadata.brokers.map(({ nodeId }) =>
    groupsOf(kafka, nodeId).catch(() => {
      unanswered.add(nodeId);
      return [];
    }),
  );
  const described = (await Promise.all(answers)).flat();

  const read = new Map(
    described.flatMap(({ commits }) => commits ?? []).map((each) => [partitionKey(each), each]),
  );
  const wanted = [...read].map(([key, each]) => ({ ...each, leader: leaders.get(key) ?? null }));
  const offsets = await listOffsets(kafka, wanted, 'latest');
  const ends = new Map(wanted.map((each, index) => [partitionKey(each), offsets[index] ?? null]));
  const groups = described
    .map((group) => withLag(group, ends))
    .sort((a, b) => a.group.localeCompare(b.group));
  return { groups, unansweredBrokers: [...unanswered] };
}

function withLag(
  { commits, ...group }: Described,
  ends: ReadonlyMap<string, number | null>,
): GroupInfo {
  const offsets = commits?.map((commit) => {
    const endOffset = ends.get(partitionKey(commit)) ?? null;
    return {
      ...commit,
      endOffset,
      lag: endOffset === null ? null : Math.max(0, endOffset - commit.committed),
    };
  });
  const known = offsets?.length && offsets.every(({ lag }) => lag !== null);
  return {
    ...group,
    offsets: offsets ?? null,
    topics: [...new Set(offsets?.map(({ topic }) => topic))],
    lag: known ? offsets.reduce((sum, { lag }) => sum + lag!, 0) : null,
  };
}

async function groupsOf(kafka: KafkaClient, nodeId: number): Promise<Described[]> {
  const { errorCode, groups } = await kafka.request(ListGroups, {}, { nodeId });
  if (errorCode !== 0) throw new KafkaError(errorCode, 'listing groups');
  const described: Described[] = [];
  // Groups are read 50 at a time, because a request's timeout also runs while it is queued.
  for (let start = 0; start < groups.length; start += 50) {
    const slice = groups
      .slice(start, start + 50)
      .map(async ({ groupId, groupState, groupType }) => {
        const type = groupType.toLowerCase() || 'classic';
        const [members, commits] = await Promise.all([
          membersOf(kafka, nodeId, groupId, type).catch(() => null),
          commitsOf(kafka, nodeId, groupId).catch(() => null),
        ]);
        return { group: groupId, state: groupState, type, coordinator: nodeId, members, commits };
      });
    described.push(...(await Promise.all(slice)));
  }
  return described;
}

async function membersOf(
  kafka: KafkaClient,
  nodeId: number,
  group: string,
  type: string,
): Promise<GroupInfo['members']> {
  const reply =
    type === 'consumer'
      ? await kafka.request(ConsumerGroupDescribe, { groupIds: [group] }, { nodeId })
      : await kafka.request(DescribeGroups, { groups: [group] }, { nodeId });
  const [found] = reply.groups;
  if (found?.errorCode !== 0) return null;
  return found.members.map(({ clientId, clientHost }) => ({
    clientId,
    host: clientHost.replace(/^\//, ''),
  }));
}

async function commitsOf(
  kafka: KafkaClient,
  nodeId: number,
  groupId: string,
): Promise<Commit[] | null> {
  const reply = await kafka.request(
    OffsetFetch,
    { groupId, topics: null },
    { nodeId, maxVersion: 7 },
  );
  if (reply.errorCode !== 0) return null;
  return reply.topics
    .flatMap(({ name: topic, partitions }) =>
      partitions.map((each) => ({
        topic,
        partition: each.partitionIndex,
        committed: Number(each.committedOffset),
      })),
    )
    .filter(({ committed }) => committed >= 0)
    .sort((a, b) => a.topic.localeCompare(b.topic) || a.partition - b.partition);
}
