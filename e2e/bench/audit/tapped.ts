/** Consumers and producers as the proxy's own tap sees them, with no sockets between. */
import { digestRecords } from '@kafka-gatekeeper/audit';
import { TapCore } from '@kafka-gatekeeper/proxy/tap';
import { buildBatch, RecordBatch } from '@kafka-gatekeeper/wire';

export const INTERVAL_MS = 5000;
export const PARTITIONS = Array.from({ length: 100 }, (_, partition) => partition);

export interface Topic {
  readonly name: string;
  readonly id: string;
}

/** What one topic's partitions get in one interval. Sizes and contents differ, as real ones do. */
export class Portion {
  readonly batches: RecordBatch[];

  constructor(topic: Topic, before?: Portion) {
    this.batches = PARTITIONS.map((partition) => {
      const baseOffset = before?.end(partition) ?? 0;
      const records = Array.from({ length: 1 + Math.floor(20 * Math.random()) }, (_, index) => ({
        value: Buffer.from(`${topic.name} ${partition} ${baseOffset + index}`),
      }));
      return new RecordBatch(buildBatch(records, { baseOffset, leaderEpoch: 0 }));
    });
  }

  end(partition: number): number {
    return this.batches[partition]!.lastOffset + 1;
  }
}

export function newTap(topics: readonly Topic[]): TapCore {
  const ids = new Map(topics.map(({ name, id }) => [name, id]));
  const tap = new TapCore({
    advertised: 'gateway:9092',
    topics: { nameOf: () => undefined, lookUp: (name) => ({ id: ids.get(name)! }) },
  });
  tap.watch([{ topics: ['scale-*'], grid: 10_000, intervalMs: INTERVAL_MS }]);
  return tap;
}

type Connection = ReturnType<TapCore['connect']>;

export function produced(connection: Connection, topic: Topic, { batches }: Portion): void {
  for (const [partition, { baseOffset, payload, count }] of batches.entries()) {
    const digests = digestRecords(payload, count)!;
    const batch = { partition, baseOffset, digests, conditional: false, leaderOnly: false };
    connection.produced('producer', { topic: topic.name, ...batch });
  }
}

/** The only member of a group that reads one topic. Like real ones, it has two connections. */
export class Member {
  readonly groupId: string;
  readonly topic: Topic;
  memberId = '';
  readonly #clientId: string;
  readonly #toCoordinator: Connection;
  readonly #toLeader: Connection;

  constructor(groupId: string, topic: Topic, clientId: string, tap: TapCore) {
    this.groupId = groupId;
    this.topic = topic;
    this.#clientId = clientId;
    this.#toCoordinator = tap.connect({ software: 'librdkafka' });
    this.#toLeader = tap.connect({ software: 'librdkafka' });
  }

  /** It joins, learns that its group has no offsets, and asks for the first records. */
  joined(memberId: string): void {
    this.memberId = memberId;
    const { groupId, topic } = this;
    this.#toCoordinator.joinGroup(this.#clientId, { groupId }).answered({ errorCode: 0, memberId });
    const partitions = PARTITIONS.map((partitionIndex) => {
      return { partitionIndex, committedOffset: -1n, errorCode: 0 };
    });
    this.#toCoordinator
      .offsetFetch(this.#clientId, { groupId, requireStable: true, groups: [] }, 7)!
      .answered({ errorCode: 0, topics: [{ name: topic.name, partitions }], groups: [] });
  }

  /** One fetch gets the records, and the next finds no more. */
  fetched(portion: Portion): void {
    const { batches } = portion;
    this.#fetch((partition) => [batches[partition]!.baseOffset, batches[partition]!.bytes]);
    this.#fetch((partition) => [portion.end(partition), null]);
  }

  commitOf(portion: Portion): Parameters<Connection['offsetCommit']>[1] {
    const { groupId, memberId, topic } = this;
    const partitions = PARTITIONS.map((partitionIndex) => {
      return { partitionIndex, committedOffset: BigInt(portion.end(partitionIndex)) };
    });
    return { groupId, memberId, topics: [{ name: topic.name, topicId: topic.id, partitions }] };
  }

  /** Call the result once the coordinator has accepted the commit. */
  commits(portion: Portion): () => void {
    const exchange = this.#toCoordinator.offsetCommit(this.#clientId, this.commitOf(portion))!;
    const { name, id: topicId } = this.topic;
    const partitions = PARTITIONS.map((partitionIndex) => ({ partitionIndex, errorCode: 0 }));
    return () => exchange.answered({ topics: [{ name, topicId, partitions }] });
  }

  #fetch(of: (partition: number) => [offset: number, records: Buffer | null]): void {
    const { name: topic, id: topicId } = this.topic;
    const asked = PARTITIONS.map((partition) => {
      return { partition, fetchOffset: BigInt(of(partition)[0]) };
    });
    const answers = PARTITIONS.map((partitionIndex) => {
      const records = of(partitionIndex)[1];
      return { partitionIndex, errorCode: 0, preferredReadReplica: -1, records };
    });
    const exchange = this.#toLeader.fetch(this.#clientId, {
      replicaId: -1,
      sessionId: 0,
      sessionEpoch: -1,
      topics: [{ topic, topicId, partitions: asked }],
      forgottenTopicsData: [],
    })!;
    exchange.answered({ responses: [{ topic, topicId, partitions: answers }] });
    exchange.written();
  }
}
