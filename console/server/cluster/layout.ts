/** Turns the brokers' answers into who holds and leads what. */
import { formatAddress, partitionKey } from '@kafka-gatekeeper/kafka';
import type { MetadataResponse } from '@kafka-gatekeeper/wire';
import type { BrokerInfo, HealthCounts, PartitionInfo, TopicInfo } from './schemas.ts';

export interface LogDirSizes {
  /** By partition key. */
  readonly sizes: ReadonlyMap<string, number>;
  readonly diskBytes: number | null;
  readonly freeBytes: number | null;
}

export type Reassignments = ReadonlyMap<
  string,
  Pick<PartitionInfo, 'replicas' | 'adding' | 'removing'>
>;

export interface BrokerResponses {
  readonly metadata: MetadataResponse;
  /** Brokers that are registered or were seen before, running or not. */
  readonly known: readonly Pick<BrokerInfo, 'id' | 'address' | 'rack'>[];
  /** By broker id, for those that answered. */
  readonly storage: ReadonlyMap<number, LogDirSizes>;
  readonly reassignments: Reassignments;
}

export interface ClusterLayout {
  readonly clusterId: string | null;
  readonly brokers: BrokerInfo[];
  readonly topics: TopicInfo[];
  /** By partition key, in the order of topic and number. */
  readonly partitions: ReadonlyMap<string, PartitionInfo>;
  readonly storage: ReadonlyMap<number, LogDirSizes>;
}

export function needsPreferredElection({ leader, replicas, inSync }: PartitionInfo): boolean {
  return leader !== null && leader !== replicas[0] && inSync.includes(replicas[0]!);
}

export function countHealth(partitions: readonly PartitionInfo[]): HealthCounts {
  const count = (test: (each: PartitionInfo) => boolean): number => partitions.filter(test).length;
  return {
    partitions: partitions.length,
    underReplicated: count(({ health }) => health === 'under-replicated'),
    offline: count(({ health }) => health === 'offline'),
    moving: count(({ adding, removing }) => adding.length + removing.length > 0),
    notOnPreferredLeader: count(needsPreferredElection),
  };
}

/** A replica that a move is still filling does not make its partition under-replicated. */
function healthOf({
  leader,
  replicas,
  inSync,
  adding,
  removing,
}: Omit<PartitionInfo, 'health'>): PartitionInfo['health'] {
  if (leader === null) return 'offline';
  if (replicas.some((id) => !inSync.includes(id) && !adding.includes(id)))
    return 'under-replicated';
  return adding.length + removing.length > 0 ? 'moving' : 'healthy';
}

function partitionsOf(
  { name, partitions }: MetadataResponse['topics'][number],
  responses: BrokerResponses,
): PartitionInfo[] {
  return partitions
    .map(({ partitionIndex, leaderId, replicaNodes: replicas, isrNodes }) => {
      const id = { topic: name!, partition: partitionIndex };
      const key = partitionKey(id);
      const sizes = replicas.flatMap(
        (broker) => responses.storage.get(broker)?.sizes.get(key) ?? [],
      );
      const { adding = [], removing = [] } = responses.reassignments.get(key) ?? {};
      const leader = leaderId < 0 ? null : leaderId;
      const bytes = sizes.length > 0 ? Math.max(...sizes) : null;
      // Older clusters keep the last leader in the set, though it is down.
      const inSync = leader === null ? [] : isrNodes;
      const partition = { ...id, leader, replicas, inSync, adding, removing, bytes };
      return { ...partition, health: healthOf(partition) };
    })
    .sort((a, b) => a.partition - b.partition);
}

function brokersOf(
  partitions: readonly PartitionInfo[],
  { metadata, known, storage }: BrokerResponses,
): BrokerInfo[] {
  const brokers = new Map<number, BrokerInfo>();
  const broker = (id: number): BrokerInfo => {
    if (brokers.has(id)) return brokers.get(id)!;
    const live = metadata.brokers.find(({ nodeId }) => nodeId === id);
    const { address = null, rack = null } = live
      ? { address: formatAddress(live), rack: live.rack }
      : (known.find((each) => each.id === id) ?? {});
    const { sizes, diskBytes = null, freeBytes = null } = storage.get(id) ?? {};
    const bytes = sizes ? [...sizes.values()].reduce((sum, size) => sum + size, 0) : null;
    const counts = { replicas: 0, leaders: 0, outOfSync: 0 };
    return brokers
      .set(id, { id, address, rack, online: !!live, ...counts, bytes, diskBytes, freeBytes })
      .get(id)!;
  };
  for (const { nodeId } of metadata.brokers) broker(nodeId);
  for (const { leader, replicas, inSync, adding } of partitions) {
    if (leader !== null) broker(leader).leaders++;
    for (const id of replicas) {
      broker(id).replicas++;
      if (!inSync.includes(id) && !adding.includes(id)) broker(id).outOfSync++;
    }
  }
  return [...brokers.values()].sort((a, b) => a.id - b.id);
}

export function buildLayout(responses: BrokerResponses, topicPrefix: string): ClusterLayout {
  const described = responses.metadata.topics
    .filter(({ name, partitions }) => name !== null && partitions.length > 0)
    .sort((a, b) => (a.name! < b.name! ? -1 : 1))
    .map((topic) => ({ topic, partitions: partitionsOf(topic, responses) }));
  const topics = described.map(({ topic, partitions }): TopicInfo => {
    const [{ replicas, removing, topic: name }] = partitions as [PartitionInfo];
    const known = partitions.every(({ bytes }) => bytes !== null);
    return {
      name,
      internal: topic.isInternal || name.startsWith(`${topicPrefix}.`),
      replicationFactor: replicas.length - removing.length,
      bytes: known ? partitions.reduce((sum, { bytes }) => sum + bytes!, 0) : null,
      ...countHealth(partitions),
    };
  });
  const partitions = described.flatMap((each) => each.partitions);
  return {
    clusterId: responses.metadata.clusterId,
    brokers: brokersOf(partitions, responses),
    topics,
    partitions: new Map(partitions.map((each) => [partitionKey(each), each])),
    storage: responses.storage,
  };
}
