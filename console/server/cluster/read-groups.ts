/** Reads consumer groups and their lag. If a broker is down, the other groups are still listed. */
import {
  committedOffsets,
  groupMembers,
  listGroups,
  listOffsets,
  partitionKey,
  partitionsIn,
  type CommittedOffset,
  type GroupMember,
  type KafkaClient,
  type ListedGroup,
  type PartitionId,
} from '@kafka-gatekeeper/kafka';
import { KafkaError } from '@kafka-gatekeeper/wire';
import { lagOf } from './lag.ts';
import type { GroupInfo } from './schemas.ts';

/** The most groups asked about at once. A request's timeout runs even while it is queued. */
const GROUPS_AT_ONCE = 50;

export interface GroupListing {
  groups: GroupInfo[];
  unansweredBrokers: number[];
}

type Described = Pick<GroupInfo, 'group' | 'state' | 'type' | 'coordinator' | 'members'> & {
  /** Those that it has committed on or is assigned. Null if its offsets could not be read. */
  partitions: (PartitionId & { committed: number | null })[] | null;
};

export async function readGroups(kafka: KafkaClient): Promise<GroupListing> {
  const metadata = await kafka.metadata();
  const unanswered = new Set<number>();
  const leaders = new Map<string, number | null>();
  for (const partition of partitionsIn(metadata)) {
    leaders.set(partitionKey(partition), partition.leader);
    // If a partition of `__consumer_offsets` is offline, no broker lists the groups stored in it.
    if (partition.topic === '__consumer_offsets' && partition.leader === null)
      for (const id of partition.replicas) unanswered.add(id);
  }
  const answers = metadata.brokers.map(({ nodeId }) =>
    groupsOf(kafka, nodeId).catch(() => {
      unanswered.add(nodeId);
      return [];
    }),
  );
  const described = (await Promise.all(answers)).flat();

  const read = new Map(
    described
      .flatMap(({ partitions }) => partitions ?? [])
      .map((each) => [partitionKey(each), each]),
  );
  const wanted = [...read].map(([key, each]) => ({ ...each, leader: leaders.get(key) ?? null }));
  const [starts, ends] = await Promise.all([
    listOffsets(kafka, wanted, 'earliest'),
    listOffsets(kafka, wanted, 'latest'),
  ]);
  const logs = new Map(
    wanted.map((each, index) => [
      partitionKey(each),
      { startOffset: starts[index] ?? null, endOffset: ends[index] ?? null },
    ]),
  );
  const groups = described.map(({ partitions, ...group }) => {
    const positions = partitions?.map((each) => ({ ...each, ...logs.get(partitionKey(each))! }));
    return { ...group, ...lagOf(positions ?? null) };
  });
  groups.sort((a, b) => a.group.localeCompare(b.group));
  return { groups, unansweredBrokers: [...unanswered] };
}

function partitionsOf(
  commits: readonly CommittedOffset[],
  members: readonly GroupMember[],
): Described['partitions'] {
  const assigned = members.flatMap((member) => member.assigned);
  const all = [...assigned.map((each) => ({ ...each, committed: null })), ...commits];
  const distinct = new Map(all.map((each) => [partitionKey(each), each]));
  return [...distinct.values()].sort(
    (a, b) => a.topic.localeCompare(b.topic) || a.partition - b.partition,
  );
}

async function groupsOf(kafka: KafkaClient, nodeId: number): Promise<Described[]> {
  const listed = await listGroups(kafka, nodeId);
  const described: Described[] = [];
  for (let start = 0; start < listed.length; start += GROUPS_AT_ONCE) {
    const some = listed.slice(start, start + GROUPS_AT_ONCE);
    const [members, commits] = await Promise.all([
      Promise.all(some.map((group) => groupMembers(kafka, nodeId, group).catch(() => null))),
      commitsOf(kafka, nodeId, some),
    ]);
    for (const [index, { group, state, type }] of some.entries()) {
      const committed = commits.get(group);
      described.push({
        group,
        state,
        type,
        coordinator: nodeId,
        members: members[index]?.map(({ clientId, host }) => ({ clientId, host })) ?? null,
        partitions: committed ? partitionsOf(committed, members[index] ?? []) : null,
      });
    }
  }
  return described;
}

/** Each group's committed offsets. A group whose offsets could not be read has no entry. */
async function commitsOf(
  kafka: KafkaClient,
  nodeId: number,
  groups: readonly ListedGroup[],
): Promise<Map<string, CommittedOffset[]>> {
  const names = groups.map(({ group }) => group);
  const commits = new Map<string, CommittedOffset[]>();
  try {
    for await (const [group, offsets] of committedOffsets(kafka, nodeId, names)) {
      if (offsets instanceof KafkaError) continue;
      commits.set(group, offsets);
    }
  } catch {
    // The groups that the failed request leaves unanswered are still listed, without their offsets.
  }
  return commits;
}
