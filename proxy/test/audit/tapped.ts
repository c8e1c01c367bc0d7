/** A tap core with clients that take one line for each request. Every report passes the schema. */
import { digestRecords, ReportSequencer } from '@kafka-gatekeeper/audit';
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import { buildBatch, RecordBatch, type BatchOptions } from '@kafka-gatekeeper/wire';
import { expect } from 'vitest';
import { TapCore, type TapLimits, type Peer } from '../../src/audit/core/index.ts';

export const ORDERS_ID = 'orders-id';

export function recordsAt(begin: number, end: number) {
  return Array.from({ length: end - begin }, (_, at) => ({ value: Buffer.from(`${begin + at}`) }));
}

export function batch(begin: number, end: number, options: BatchOptions = {}): Buffer {
  return buildBatch(recordsAt(begin, end), { baseOffset: begin, leaderEpoch: 0, ...options });
}

export class Tapped {
  readonly ids = new Map([['orders', ORDERS_ID]]);
  readonly core: TapCore;
  readonly #sequencer = new ReportSequencer();
  flushedEarly = false;

  constructor({ limits = {} as Partial<TapLimits>, grid = 1000, topics = ['orders*'] } = {}) {
    this.core = new TapCore({
      advertised: 'gateway:9092',
      limits,
      flushEarly: () => (this.flushedEarly = true),
      topics: {
        nameOf: (id) => [...this.ids].find((entry) => entry[1] === id)?.[0],
        lookUp: (name) => (this.ids.has(name) ? { id: this.ids.get(name) } : { absent: true }),
      },
    });
    this.core.watch([{ topics, grid, intervalMs: 1000 }]);
  }

  connect(clientId = 'app', peer: Peer = {}): TappedClient {
    return new TappedClient(this.core, clientId, peer);
  }

  flush(reportPartitions = 1) {
    const texts = this.core
      .flush(reportPartitions)
      .flatMap((facts, home) =>
        facts.map((fact) => JSON.stringify(this.#sequencer.stamp(fact, home))),
      );
    const reports = texts.map((text) => {
      const parsed = parseReport(text);
      if ('problem' in parsed) expect.fail(`the schema refuses a report: ${parsed.cause}`);
      return parsed.report;
    });
    const traffic = reports.filter((report) => report.kind === 'traffic');
    const factsOf = (field: 'streams' | 'positions' | 'produced' | 'listings'): any[] =>
      traffic.flatMap(({ clients, partitions }) =>
        partitions.flatMap(({ topic, topic_id, partition, [field]: facts = [] }) =>
          facts.map((fact) => ({
            ...fact,
            topic,
            topic_id,
            partition,
            id: clients[fact.client]!.id,
          })),
        ),
      );
    const flush = reports.findLast((report) => report.kind === 'flush')!;
    return {
      texts,
      traffic,
      flush,
      dropped: flush.dropped?.map(({ id }) => id) ?? [],
      streams: factsOf('streams'),
      positions: factsOf('positions'),
      produced: factsOf('produced'),
      listings: factsOf('listings'),
    };
  }
}

type Offsets = Record<number, number | bigint>;

export class TappedClient {
  readonly connection;
  readonly id: string;
  topic = { topic: 'orders', topicId: '' };

  constructor(core: TapCore, id: string, peer: Peer) {
    this.connection = core.connect(peer);
    this.id = id;
  }

  /** Sends a fetch, and returns a function that answers it and writes the answer. */
  ask(offsets: Offsets, { sessionId = 7, sessionEpoch = -1, forget = [] as number[] } = {}) {
    const partitions = Object.entries(offsets).map(([partition, offset]) => ({
      partition: Number(partition),
      fetchOffset: BigInt(offset),
    }));
    const exchange = this.connection.fetch(this.id, {
      replicaId: -1,
      sessionId,
      sessionEpoch,
      topics: partitions.length > 0 ? [{ ...this.topic, partitions }] : [],
      forgottenTopicsData: [{ ...this.topic, partitions: forget }],
    });
    const { topic } = this;
    const answer = (answers: Record<number, Buffer | object> = {}, withheld: number[] = []) => {
      const entries = Object.entries(answers).map(([partition, given]) => ({
        partitionIndex: Number(partition),
        errorCode: 0,
        ...(Buffer.isBuffer(given) ? { records: given } : { records: null, ...given }),
      }));
      const response = { responses: [{ ...topic, partitions: entries }] };
      exchange?.answered(response, (_topic, _partition, offset) => withheld.includes(offset));
      exchange?.written();
    };
    return Object.assign(answer, { exchange });
  }

  read(begin: number, end: number): void {
    this.ask({ 0: begin })({ 0: batch(begin, end) });
  }

  lookUp(...question: Parameters<TappedClient['askForOffsets']>): void {
    this.askForOffsets(...question)();
  }

  /** Sends an OffsetFetch, and returns a function that answers it. */
  askForOffsets(groupId: string, offsets: Offsets, { requireStable = false, memberId = '' } = {}) {
    const request = { groupId: '', requireStable, groups: [{ groupId, memberId }] };
    const groups = [{ groupId, errorCode: 0, topics: this.#topics(offsets, 0) }];
    const exchange = this.connection.offsetFetch(this.id, request, 9);
    return () => exchange.answered({ errorCode: 0, topics: [], groups });
  }

  listOffsets(timestamp: bigint, offset: number, errorCode = 0): void {
    const name = this.topic.topic;
    const partitions = [{ partitionIndex: 0, errorCode, offset: BigInt(offset) }];
    this.connection
      .listOffsets(this.id, { topics: [{ name, partitions: [{ timestamp }] }] })
      ?.answered({ topics: [{ name, partitions }] });
  }

  commit(groupId: string, memberId: string, offsets: Offsets, errorCode = 0): void {
    const topics = this.#topics(offsets, errorCode);
    this.connection.offsetCommit(this.id, { groupId, memberId, topics })?.answered({ topics });
  }

  commitInTransaction(groupId: string, memberId: string, offsets: Offsets): void {
    const topics = this.#topics(offsets, 0);
    this.connection.txnOffsetCommit(this.id, { groupId, memberId, topics })?.answered({ topics });
  }

  heartbeat(groupId: string, memberId: string, errorCode = 0): void {
    this.connection.heartbeat(this.id, { groupId, memberId }).answered({ errorCode });
  }

  produce(begin: number, end: number, more: object = {}): void {
    const digests = digestRecords(new RecordBatch(batch(begin, end)).payload, end - begin)!;
    const stored = { topic: this.topic.topic, partition: 0, baseOffset: begin, digests, ...more };
    this.connection.produced(this.id, stored);
  }

  #topics(offsets: Offsets, errorCode: number) {
    const partitions = Object.entries(offsets).map(([partition, offset]) => ({
      partitionIndex: Number(partition),
      committedOffset: BigInt(offset),
      errorCode,
    }));
    return [{ name: this.topic.topic, topicId: this.topic.topicId, partitions }];
  }
}

/** The same offset on the first `count` partitions. */
export function onPartitions(count: number, offset: number): Offsets {
  return Object.fromEntries(Array.from({ length: count }, (_, partition) => [partition, offset]));
}
