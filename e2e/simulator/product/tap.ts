/** The real tap, fed with the requests and responses that the world's clients would exchange. */
import { ReportSequencer, type Fact } from '@kafka-gatekeeper/audit';
import { TapCore } from '@kafka-gatekeeper/proxy/tap';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import type {
  ClientFacts,
  Commit,
  FetchAnswer,
  PartitionOffset,
  Produced,
  Tap,
  TapOptions,
  TappedConnection,
} from '../world/gateway.ts';
import { TOPIC, type Log } from '../world/log.ts';

type CoreConnection = ReturnType<TapCore['connect']>;

/** These libraries keep fetch sessions, and name topics by id. */
const MODERN = new Set(['apache-kafka-java', 'kgo']);
const TINY_LIMITS = { perConnection: 6, perProxy: 6, heldPerConnection: 6, heldPerProxy: 6 };
const TIMESTAMPS = { latest: -1n, earliest: -2n };
const ERROR_CODES = {
  'out of range': ErrorCode.OFFSET_OUT_OF_RANGE,
  'not leader': ErrorCode.NOT_LEADER_OR_FOLLOWER,
};

export class RealTap implements Tap {
  readonly #options: TapOptions;
  readonly #core: TapCore;
  readonly #sequencer: ReportSequencer;

  constructor(options: TapOptions) {
    const { name, grid, intervalMs, overloaded } = options;
    this.#options = options;
    this.#sequencer = new ReportSequencer({ host: name, incarnation: name, now: options.now });
    this.#core = new TapCore({
      advertised: 'gateway:9092',
      topics: { nameOf: () => TOPIC, lookUp: () => ({ id: options.topicId() }) },
      limits: overloaded ? TINY_LIMITS : undefined,
    });
    this.#core.watch([{ topics: [TOPIC], grid, intervalMs }]);
  }

  connect({ id, software, address }: ClientFacts): TappedConnection {
    const connection = this.#core.connect({
      software: software || undefined,
      address: this.#options.trustsAddresses ? address : undefined,
    });
    return new RealConnection(connection, id, MODERN.has(software));
  }

  mark(): string[] {
    return this.#sign([this.#core.mark()]);
  }

  flush(final: boolean): string[] {
    return this.#sign(this.#core.flush(1, { final })[0]!);
  }

  #sign(facts: Fact[]): string[] {
    return facts.map((fact) => JSON.stringify(this.#sequencer.stamp(fact, 0)));
  }
}

class RealConnection implements TappedConnection {
  readonly #core: CoreConnection;
  readonly #clientId: string;
  readonly #isModern: boolean;
  #session = new Map<Log, number>();
  #sessionEpoch = 0;

  constructor(core: CoreConnection, clientId: string, isModern: boolean) {
    this.#core = core;
    this.#clientId = clientId;
    this.#isModern = isModern;
  }

  produced({ log, offset: baseOffset, content, leaderOnly }: Produced): void {
    const { digests, form } = content;
    const conditional = form === 'transactional';
    const batch = { baseOffset, digests, conditional, leaderOnly };
    this.#core.produced(this.#clientId, { topic: TOPIC, partition: log.partition, ...batch });
  }

  /** A fetch session leaves out the partitions whose offsets have not changed, and those with no news. */
  fetch(asked: readonly PartitionOffset[]): (written: readonly FetchAnswer[]) => void {
    const topic = this.#isModern ? '' : TOPIC;
    const before = this.#session;
    if (this.#isModern) this.#session = new Map(asked.map(({ log, offset }) => [log, offset]));
    const changed = asked.filter(({ log, offset }) => before.get(log) !== offset);
    const forgotten = [...before.keys()].filter((log) => !this.#session.has(log));
    const sessionEpoch = this.#isModern ? this.#sessionEpoch++ : -1;
    const exchange = this.#core.fetch(this.#clientId, {
      replicaId: -1,
      sessionId: sessionEpoch > 0 ? 1 : 0,
      sessionEpoch,
      topics: changed.map(({ log: { topicId, partition }, offset }) => {
        return { topic, topicId, partitions: [{ partition, fetchOffset: BigInt(offset) }] };
      }),
      forgottenTopicsData: forgotten.map(({ topicId, partition }) => {
        return { topic, topicId, partitions: [partition] };
      }),
    });
    return (answers) => {
      const told = answers.filter((it) => sessionEpoch <= 0 || it.error || it.batches.length > 0);
      const responses = told.map(({ log, error, batches }) => {
        const partition = {
          partitionIndex: log.partition,
          errorCode: error ? ERROR_CODES[error] : 0,
          preferredReadReplica: -1,
          records: batches.length > 0 ? Buffer.concat(batches.map(({ bytes }) => bytes)) : null,
        };
        return { topic, topicId: log.topicId, partitions: [partition] };
      });
      exchange?.answered({ responses });
      exchange?.written();
    };
  }

  heartbeat(groupId: string, memberId: string): void {
    this.#core.heartbeat(this.#clientId, { groupId, memberId })?.answered({ errorCode: 0 });
  }

  lookUp(groupId: string, requireStable: boolean): (answered: readonly PartitionOffset[]) => void {
    const request = { groupId, requireStable, groups: [] };
    const exchange = this.#core.offsetFetch(this.#clientId, request, 7);
    return (offsets) => {
      exchange?.answered({ errorCode: 0, topics: topicsOf(offsets, 0), groups: [] });
    };
  }

  list(where: 'earliest' | 'latest', { log, offset }: PartitionOffset): void {
    const asked = [{ name: TOPIC, partitions: [{ timestamp: TIMESTAMPS[where] }] }];
    const partitions = [{ partitionIndex: log.partition, errorCode: 0, offset: BigInt(offset) }];
    const exchange = this.#core.listOffsets(this.#clientId, { topics: asked });
    exchange?.answered({ topics: [{ name: TOPIC, partitions }] });
  }

  commit({ group, member = '', transactional, offsets }: Commit): (accepted: boolean) => void {
    const request = { groupId: group, memberId: member, topics: topicsOf(offsets, 0) };
    const exchange = transactional
      ? this.#core.txnOffsetCommit(this.#clientId, request)
      : this.#core.offsetCommit(this.#clientId, request);
    return (accepted) => {
      exchange?.answered({ topics: topicsOf(offsets, accepted ? 0 : ErrorCode.UNKNOWN_MEMBER_ID) });
    };
  }

  leave(groupId: string, memberId: string): void {
    this.#core.leaveGroup(this.#clientId, { groupId, memberId, members: [] })?.answered({});
  }

  close(byClient: boolean): void {
    this.#core.close({ byClient });
  }
}

interface OffsetsTopic {
  name: string;
  topicId: string;
  partitions: { partitionIndex: number; committedOffset: bigint; errorCode: number }[];
}

/** One shape serves the requests and the responses about a group's offsets. */
function topicsOf(offsets: readonly PartitionOffset[], errorCode: number): OffsetsTopic[] {
  const partitions = offsets.map(({ log, offset }) => {
    return { partitionIndex: log.partition, committedOffset: BigInt(offset), errorCode };
  });
  return [{ name: TOPIC, topicId: '', partitions }];
}
