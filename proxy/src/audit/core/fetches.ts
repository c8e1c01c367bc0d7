/**
 * Follows one connection's Fetch requests. A broker serves a connection one request at a time, so
 * the tap applies a fetch only after the previous one was answered.
 */
import { decompress, splitBatches, WireError, type RecordBatch } from '@kafka-gatekeeper/wire';
import { Delivery } from './delivery.ts';
import {
  reportableOffset,
  type FetchedPartition,
  type FetchedTopic,
  type FetchRequest,
  type FetchResponse,
} from './messages.ts';
import type { ConnectionScope } from './shared.ts';
import { REDIRECTED } from './stream.ts';
import { ConnectionStreams } from './streams.ts';
import { topicOf, type TopicRef } from './topics.ts';

const LAST_EPOCH = 2 ** 31 - 1;
const MAX_BATCH_BYTES = 64 << 20;

export type IsWithheld = (topic: string, partition: number, offset: number) => boolean;

export class Fetches {
  readonly scope: ConnectionScope;
  readonly streams: ConnectionStreams;
  closed = false;
  /** The fetches whose responses the client has not been sent. The broker is serving the first. */
  readonly #queue: FetchExchange[] = [];
  /**
   * Whether the fetch session may hold an audited partition. An incremental fetch is served the
   * session's partitions without naming them.
   */
  #mayBeAudited = true;
  #revision = -1;
  #sessionId: number | undefined;
  #nextEpoch: number | undefined;

  constructor(scope: ConnectionScope) {
    this.scope = scope;
    this.streams = new ConnectionStreams(scope);
  }

  request(request: FetchRequest, tick: number): FetchExchange | undefined {
    const isFollower = request.replicaId >= 0 || (request.replicaState?.replicaId ?? -1) >= 0;
    if (isFollower || this.closed) return undefined;
    if (this.#queue.length === 0) {
      this.#begin(request, tick);
      if (!this.#mayBeAudited) return undefined;
    }
    const exchange = new FetchExchange(this, tick, this.#queue.length > 0 ? request : undefined);
    this.#queue.push(exchange);
    return exchange;
  }

  /**
   * Moves the fetch to the head of the queue. Earlier fetches, whose responses were never written,
   * are removed and count as unrecorded traffic.
   */
  turnTo(exchange: FetchExchange): void {
    if (this.closed || !this.#queue.includes(exchange)) return;
    while (this.#queue[0] !== exchange) {
      this.scope.account.drop();
      this.endTurn();
    }
  }

  hasTurn(exchange: FetchExchange): boolean {
    return !this.closed && this.#queue[0] === exchange;
  }

  endTurn(): void {
    this.#queue.shift();
    this.streams.fetchEnded();
    const next = this.#queue[0];
    if (next) this.#begin(next.waiting!, next.tick);
  }

  /**
   * Stops trusting the fetch session's offsets, because a fetch that the tap missed may have
   * changed any of them.
   */
  lose(): void {
    this.#nextEpoch = undefined;
    this.streams.missed = true;
  }

  #begin(request: FetchRequest, tick: number): void {
    const { topics } = this.scope.shared;
    this.#followSession(request);
    for (const { topic, topicId, partitions } of request.forgottenTopicsData) {
      const forgotten = topicOf(topic, topicId);
      for (const partition of partitions) this.streams.leaveSession(forgotten, partition);
    }
    for (const { topic: name, topicId, partitions } of request.topics) {
      const topic = topicOf(name, topicId);
      if (!topics.watchOf(topic)) {
        this.streams.missed ||= topics.isNameless(topic);
        continue;
      }
      this.#mayBeAudited = true;
      for (const { partition, fetchOffset } of partitions) {
        const offset = reportableOffset(fetchOffset);
        if (offset < 0 || partition < 0) this.streams.leaveSession(topic, partition);
        else this.streams.ask(topic, partition, offset, tick);
      }
      if (!this.scope.account.dropped) topics.use(topic, false);
    }
    if (this.#mayBeAudited) this.streams.fetchBegan();
  }

  /**
   * Starts afresh unless the fetch is the next one in the session that the tap is following. A
   * fetch session outlives its connection, so its offsets may have been set on another one.
   */
  #followSession({ sessionId, sessionEpoch }: FetchRequest): void {
    const { revision } = this.scope.shared.topics.watched;
    const isFull = sessionEpoch <= 0;
    const follows =
      sessionEpoch === this.#nextEpoch && sessionId === (this.#sessionId ?? sessionId);
    if (isFull || !follows) {
      this.streams.beginSession();
      this.#mayBeAudited = !isFull;
    } else if (revision !== this.#revision) {
      this.#mayBeAudited = true;
    }
    this.#revision = revision;
    // The broker chooses the id of a new session.
    this.#sessionId = isFull ? undefined : sessionId;
    this.#nextEpoch = sessionEpoch === LAST_EPOCH ? 1 : sessionEpoch + 1;
  }
}

interface Staged {
  readonly topic: TopicRef;
  readonly partition: number;
  readonly delivery: Delivery;
  readonly grid: number;
}

/**
 * One Fetch request and its response. Pass the response to `answered`, or else to `deliveryFor` and
 * `answeredWith`. Then call `written` once the response has been written to the client.
 */
export class FetchExchange {
  readonly tick: number;
  /** The request, kept only if it had to wait for an earlier fetch. */
  readonly waiting: FetchRequest | undefined;
  readonly #fetches: Fetches;
  #staged: Staged[] = [];

  constructor(fetches: Fetches, tick: number, waiting: FetchRequest | undefined) {
    this.#fetches = fetches;
    this.tick = tick;
    this.waiting = waiting;
  }

  /**
   * Returns an empty `Delivery`, to which the caller adds the partition's batches. Undefined if the
   * topic is not audited.
   */
  deliveryFor(fetched: FetchedTopic, { partitionIndex }: FetchedPartition): Delivery | undefined {
    const { scope, streams } = this.#fetches;
    this.#fetches.turnTo(this);
    const topic = topicOf(fetched.topic, fetched.topicId);
    const watch = scope.shared.topics.watchOf(topic);
    if (!watch || partitionIndex < 0) return undefined;
    return new Delivery(streams.inSession(topic, partitionIndex), watch.grid);
  }

  answeredWith(response: FetchResponse, deliveries: ReadonlyMap<FetchedPartition, Delivery>): void {
    const { scope, streams } = this.#fetches;
    this.#fetches.turnTo(this);
    if (!this.#fetches.hasTurn(this) || response.errorCode) return;
    streams.clearErrors();
    for (const fetched of response.responses) {
      const topic = topicOf(fetched.topic, fetched.topicId);
      const grid = scope.shared.topics.watchOf(topic)?.grid;
      if (grid === undefined) continue;
      for (const entry of fetched.partitions) {
        const { partitionIndex: partition, errorCode, preferredReadReplica = -1 } = entry;
        const delivery = deliveries.get(entry);
        if (errorCode !== 0) streams.refuse(topic, partition, errorCode);
        else if (preferredReadReplica >= 0) streams.refuse(topic, partition, REDIRECTED);
        if (errorCode !== 0 || !delivery?.end) continue;
        this.#staged.push({ topic, partition, delivery, grid });
      }
    }
  }

  /** Reads all the response's batches at once, for a caller that need not share the event loop. */
  answered(response: FetchResponse, isWithheld?: IsWithheld): void {
    const deliveries = new Map<FetchedPartition, Delivery>();
    for (const fetched of response.responses) {
      const name = this.#fetches.scope.shared.topics.nameOf(
        topicOf(fetched.topic, fetched.topicId),
      );
      for (const entry of fetched.partitions) {
        const delivery = entry.records?.length && this.deliveryFor(fetched, entry);
        if (!delivery) continue;
        deliveries.set(entry, delivery);
        const withholds = (offset: number): boolean =>
          isWithheld!(name ?? '', entry.partitionIndex, offset);
        for (const batch of splitBatches(entry.records!).batches) {
          const records = delivery.wantsRecords(batch) ? readable(batch) : undefined;
          delivery.add(batch, records, records && isWithheld && offsetsOf(batch).filter(withholds));
        }
      }
    }
    this.answeredWith(response, deliveries);
  }

  written(): void {
    const { scope, streams } = this.#fetches;
    if (!this.#fetches.hasTurn(this)) return;
    let used: TopicRef | undefined;
    for (const { topic, partition, delivery, grid } of this.#staged) {
      streams.deliver(topic, partition, delivery, this.tick, grid);
      if (topic !== used) scope.shared.topics.use(topic, true);
      used = topic;
    }
    this.#staged = [];
    this.#fetches.endTurn();
  }
}

function readable(batch: RecordBatch): Buffer | undefined {
  try {
    return decompress(batch.compression, batch.payload, MAX_BATCH_BYTES);
  } catch (error) {
    if (error instanceof WireError) return undefined;
    throw error;
  }
}

function offsetsOf({ baseOffset, lastOffsetDelta }: RecordBatch): number[] {
  return Array.from({ length: lastOffsetDelta + 1 }, (_, delta) => baseOffset + delta);
}
