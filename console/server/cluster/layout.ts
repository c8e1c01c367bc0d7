/** Works out from the brokers' responses which broker holds and leads each partition. */
import {
  formatAddress,
  partitionKey,
  type BrokerStorage,
  type OngoingReassignment,
} from '@kafka-gatekeeper/kafka';
import type { MetadataResponse } from '@kafka-gatekeeper/wire';
import type { BrokerInfo, HealthCounts, PartitionInfo, TopicInfo } from './schemas.ts';

export type Reassignments = ReadonlyMap<string, OngoingReassignment>;

export interface BrokerResponses {
  readonly metadata: MetadataResponse;
  /** Brokers that are registered or were seen before, running or not. */
  readonly known: readonly Pick<BrokerInfo, 'id' | 'address' | 'rack'>[];
  /** The log directories' sizes, by broker id. A broker that did not answer has no entry. */
  readonly storage: ReadonlyMap<number, BrokerStorage>;
  readonly reassignments: Reassignments;
}

export interface ClusterLayout {
  readonly clusterId: string | null;
  readonly brokers: BrokerInfo[];
  readonly topics: TopicInfo[];
  /** Every partition by its `partitionKey`, sorted by topic and then by partition number. */
  readonly partitions: ReadonlyMap<string, PartitionInfo>;
  readonly storage: ReadonlyMap<number, BrokerStorage>;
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

/** A new replica that a reassignment is still copying to does not count as under-replication. */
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
      const { adding = [], removing = [] } = responses.reassignments.get(key) ?? {};
      // A replica outside the ISR may hold only a part of the log, as a move's new replica does.
      const sizes = isrNodes.flatMap(
        (broker) => responses.storage.get(broker)?.sizes.get(key) ?? [],
      );
      const leader = leaderId < 0 ? null : leaderId;
      const bytes = sizes.length > 0 ? Math.max(...sizes) : null;
      // Older Kafka versions keep the last leader in the ISR of an offline partition.
      const inSync = leader === null ? [] : isrNodes;
      const partition = { ...id, leader, replicas, inSync, adding, removing, bytes };
      return { ...partition, health: healthOf(partition) };
    })
    .sort((a, b) => a.partition - b.partition);
}

/** Describes a broker, with its counts of replicas still at zero. */
function describeBroker(id: number, { metadata, known, storage }: BrokerResponses): BrokerInfo {
  const live = metadata.brokers.find(({ nodeId }) => nodeId === id);
  const place = live
    ? { address: formatAddress(live), rack: live.rack }
    : known.find((each) => each.id === id);
  const logDirs = storage.get(id);
  const bytes = logDirs ? logDirs.sizes.values().reduce((sum, size) => sum + size, 0) : null;
  return {
    id,
    address: place?.address ?? null,
    rack: place?.rack ?? null,
    online: live !== undefined,
    replicas: 0,
    leaders: 0,
    outOfSync: 0,
    bytes,
    diskBytes: logDirs?.diskBytes ?? null,
    freeBytes: logDirs?.freeBytes ?? null,
  };
}

function brokersOf(partitions: readonly PartitionInfo[], responses: BrokerResponses): BrokerInfo[] {
  const brokers = new Map<number, BrokerInfo>();
  const broker = (id: number): BrokerInfo => {
    if (!brokers.has(id)) brokers.set(id, describeBroker(id, responses));
    return brokers.get(id)!;
  };
  for (const { nodeId } of responses.metadata.brokers) broker(nodeId);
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
