/** The streams of one connection, and which of them its fetch session holds. */
import type { StreamFact } from '@kafka-gatekeeper/audit';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import type { Delivery } from './delivery.ts';
import type { Note } from './notes.ts';
import type { ConnectionScope } from './shared.ts';
import { TappedStream, type TopicStreams } from './stream.ts';
import type { TopicRef } from './topics.ts';

const ENTRIES_PER_TOPIC = 1;

export class ConnectionStreams {
  /**
   * True if the connection may have been sent records, of any topic, that the tap did not record.
   */
  missed = false;
  readonly #scope: ConnectionScope;
  #byTopic = new Map<string, TopicStreams>();
  /** The streams that a newer one has replaced. Each waits here for its last report. */
  #ended: TappedStream[] = [];
  /** The streams in the session that have an error, which the next response may clear. */
  #refused = new Set<TappedStream>();
  /**
   * The tap's own number for the current fetch session. A fetch with no session gets a new number.
   */
  #session = 0;
  #firstSessionSinceFlush = Infinity;
  #underWay = false;

  constructor(scope: ConnectionScope) {
    this.#scope = scope;
  }

  beginSession(): void {
    this.#session++;
  }

  fetchBegan(): void {
    this.#underWay = true;
    this.#firstSessionSinceFlush = Math.min(this.#firstSessionSinceFlush, this.#session);
  }

  fetchEnded(): void {
    this.#underWay = false;
  }

  /** The partition's stream if it is in the current fetch session, and so is being served. */
  inSession(topic: TopicRef, partition: number): TappedStream | undefined {
    const stream = this.#byTopic.get(topic.key)?.byPartition.get(partition);
    return stream?.session === this.#session ? stream : undefined;
  }

  leaveSession(topic: TopicRef, partition: number): void {
    const stream = this.inSession(topic, partition);
    if (!stream) return;
    stream.fetched ||= this.#firstSessionSinceFlush <= this.#session;
    stream.session = -1;
  }

  ask(topic: TopicRef, partition: number, offset: number, tick: number): void {
    const stream = this.#byTopic.get(topic.key)?.byPartition.get(partition);
    if (!stream?.carryOn(offset, tick)) return void this.#begin(topic, partition, offset, tick);
    stream.session = this.#session;
    if (stream.errorCode !== ErrorCode.NONE) this.#refused.add(stream);
  }

  /** A broker repeats a partition's error in every response, so an error that it omits is over. */
  clearErrors(): void {
    if (this.#refused.size === 0) return;
    for (const stream of this.#refused) {
      if (stream.session === this.#session) stream.errorCode = ErrorCode.NONE;
    }
    this.#refused.clear();
  }

  refuse(topic: TopicRef, partition: number, errorCode: number): void {
    const stream = this.inSession(topic, partition);
    if (!stream) return;
    stream.errorCode = errorCode;
    this.#refused.add(stream);
  }

  deliver(
    topic: TopicRef,
    partition: number,
    delivery: Delivery,
    tick: number,
    grid: number,
  ): void {
    const stream = this.inSession(topic, partition);
    // If a repeated fetch returns fewer records, the client no longer has the rest of the earlier
    // response.
    const isShorter = stream && stream.asked < delivery.end && delivery.end < stream.end;
    if (stream && !delivery.rewritten && !isShorter) return stream.extend(delivery, grid);
    if (stream) return this.#begin(topic, partition, stream.asked, tick)?.extend(delivery, grid);
    // The client's offset was not seen, so nothing says which of these records it kept.
    const next = this.#begin(topic, partition, delivery.end, tick);
    if (next) next.midstream = true;
  }

  cut(notes: Note[], closed: boolean): void {
    const { topics } = this.#scope.shared;
    const add = (stream: TappedStream, state: StreamFact['state']): void => {
      const note = stream.cut(state);
      if (!note) return;
      if (notes.at(-1)?.topic !== note.topic) topics.use(note.topic, false);
      notes.push(note);
    };
    for (const stream of this.#ended) add(stream, closed ? 'closed' : 'resting');
    this.#ended = [];
    for (const ofTopic of this.#byTopic.values()) {
      if (!topics.watchOf(ofTopic.topic)) this.#forgetTopic(ofTopic);
      for (const stream of ofTopic.byPartition.values()) {
        add(stream, closed ? 'closed' : this.#stateOf(stream));
      }
    }
    this.#firstSessionSinceFlush = this.#underWay ? this.#session : Infinity;
  }

  reportAgain(): void {
    for (const stream of this.#all()) stream.reportAgain();
  }

  forgetRuns(): void {
    for (const stream of this.#all()) stream.forgetRuns();
  }

  /** Discards all the streams unreported. The caller releases their memory budget. */
  forgetAll(): void {
    this.missed = true;
    for (const { byPartition } of this.#byTopic.values()) byPartition.clear();
    this.#byTopic = new Map();
    this.#ended = [];
    this.#refused = new Set();
  }

  *#all(): Generator<TappedStream> {
    yield* this.#ended;
    for (const { byPartition } of this.#byTopic.values()) yield* byPartition.values();
  }

  #stateOf(stream: TappedStream): StreamFact['state'] {
    if (this.#underWay && stream.session === this.#session) return 'fetching';
    if (stream.errorCode !== ErrorCode.NONE) return 'resting';
    const fetched = stream.fetched || stream.session >= this.#firstSessionSinceFlush;
    return fetched ? 'fetching' : 'resting';
  }

  #begin(
    topic: TopicRef,
    partition: number,
    offset: number,
    tick: number,
  ): TappedStream | undefined {
    const { account, shared, source } = this.#scope;
    const ofTopic = this.#streamsOfTopic(topic);
    if (!ofTopic) return undefined;
    const previous = ofTopic.byPartition.get(partition);
    // Later responses are about the new stream, so they must not clear the old stream's error.
    if (previous) this.#refused.delete(previous);
    // A replaced stream stays in memory only until the flush, so its extra cost ends then.
    const hasRoom = previous ? account.takeUntilFlush(1) : account.take(1);
    if (!hasRoom) {
      ofTopic.missed = true;
      previous?.interrupt();
      return undefined;
    }
    const stream = new TappedStream(ofTopic, partition, offset, tick);
    stream.session = this.#session;
    stream.isFirst = previous?.revision !== stream.revision;
    stream.midstream = previous ? previous.interrupted : ofTopic.missed || this.missed;
    ofTopic.byPartition.set(partition, stream);
    if (previous) this.#ended.push(previous);
    shared.risingCommits.streamBegan(
      source.client.id,
      shared.topics.nameOf(topic),
      partition,
      tick,
    );
    return stream;
  }

  #streamsOfTopic(topic: TopicRef): TopicStreams | undefined {
    let ofTopic = this.#byTopic.get(topic.key);
    if (ofTopic) return ofTopic;
    if (!this.#scope.account.take(ENTRIES_PER_TOPIC)) {
      this.missed = true;
      return undefined;
    }
    ofTopic = { scope: this.#scope, topic, byPartition: new Map(), missed: false };
    this.#byTopic.set(topic.key, ofTopic);
    return ofTopic;
  }

  #forgetTopic({ topic, byPartition }: TopicStreams): void {
    this.#scope.account.release(ENTRIES_PER_TOPIC + byPartition.size);
    byPartition.clear();
    this.#byTopic.delete(topic.key);
  }
}
