/** The streams of one connection, and which of them its fetch session holds. */
import type { StreamFact } from '@kafka-gatekeeper/audit';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import type { Delivery } from './delivery.ts';
import type { Note } from './notes.ts';
import type { Scope } from './shared.ts';
import { Stream, type TopicStreams } from './stream.ts';
import type { Topic } from './topics.ts';

const ENTRIES_PER_TOPIC = 1;

export class Streams {
  /** The connection may have been sent records of any topic that no stream holds. */
  missed = false;
  readonly #scope: Scope;
  #byTopic = new Map<string, TopicStreams>();
  /** Those that another has replaced. Each waits for its last report. */
  #ended: Stream[] = [];
  /** Those of the session that have an error, which the next answer may clear. */
  #refused = new Set<Stream>();
  /** A fetch with no session counts as a session of its own. */
  #session = 0;
  #firstSessionSinceFlush = Infinity;
  #underWay = false;

  constructor(scope: Scope) {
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

  /** The stream whose offset the broker is serving from. */
  inSession(topic: Topic, partition: number): Stream | undefined {
    const stream = this.#byTopic.get(topic.key)?.byPartition.get(partition);
    return stream?.session === this.#session ? stream : undefined;
  }

  leaveSession(topic: Topic, partition: number): void {
    const stream = this.inSession(topic, partition);
    if (!stream) return;
    stream.fetched ||= this.#firstSessionSinceFlush <= this.#session;
    stream.session = -1;
  }

  ask(topic: Topic, partition: number, offset: number, tick: number): void {
    const stream = this.#byTopic.get(topic.key)?.byPartition.get(partition);
    if (!stream?.carryOn(offset, tick)) return void this.#begin(topic, partition, offset, tick);
    stream.session = this.#session;
    if (stream.errorCode !== ErrorCode.NONE) this.#refused.add(stream);
  }

  /** A broker names each partition of the session that still has an error, in every answer. */
  clearErrors(): void {
    if (this.#refused.size === 0) return;
    for (const stream of this.#refused) {
      if (stream.session === this.#session) stream.errorCode = ErrorCode.NONE;
    }
    this.#refused.clear();
  }

  refuse(topic: Topic, partition: number, errorCode: number): void {
    const stream = this.inSession(topic, partition);
    if (!stream) return;
    stream.errorCode = errorCode;
    this.#refused.add(stream);
  }

  deliver(topic: Topic, partition: number, delivery: Delivery, tick: number, grid: number): void {
    const stream = this.inSession(topic, partition);
    // An answer that ends short of an earlier one leaves the client without the rest.
    const isShorter = stream && stream.asked < delivery.end && delivery.end < stream.end;
    if (stream && !delivery.rewritten && !isShorter) return stream.extend(delivery, grid);
    if (stream) return this.#begin(topic, partition, stream.asked, tick)?.extend(delivery, grid);
    // The client's offset was not seen, so nothing says which of these records it kept.
    const next = this.#begin(topic, partition, delivery.end, tick);
    if (next) next.midstream = true;
  }

  cut(notes: Note[], closed: boolean): void {
    const { topics } = this.#scope.shared;
    const add = (stream: Stream, state: StreamFact['state']): void => {
      const note = stream.cut(state);
      if (!note) return;
      if (notes.at(-1)?.topic !== note.topic) topics.use(note.topic, false);
      notes.push(note);
    };
    for (const stream of this.#ended) add(stream, closed ? 'closed' : 'resting');
    this.#ended = [];
    for (const home of this.#byTopic.values()) {
      if (!topics.watchOf(home.topic)) this.#forgetTopic(home);
      for (const stream of home.byPartition.values()) {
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

  /** Their entries are given back by the account. */
  forgetAll(): void {
    this.missed = true;
    for (const { byPartition } of this.#byTopic.values()) byPartition.clear();
    this.#byTopic = new Map();
    this.#ended = [];
    this.#refused = new Set();
  }

  *#all(): Generator<Stream> {
    yield* this.#ended;
    for (const { byPartition } of this.#byTopic.values()) yield* byPartition.values();
  }

  #stateOf(stream: Stream): StreamFact['state'] {
    if (this.#underWay && stream.session === this.#session) return 'fetching';
    if (stream.errorCode !== ErrorCode.NONE) return 'resting';
    const fetched = stream.fetched || stream.session >= this.#firstSessionSinceFlush;
    return fetched ? 'fetching' : 'resting';
  }

  #begin(topic: Topic, partition: number, offset: number, tick: number): Stream | undefined {
    const { account, shared, source } = this.#scope;
    const home = this.#homeOf(topic);
    if (!home) return undefined;
    const before = home.byPartition.get(partition);
    // Later answers are not about it, so they must not clear its error.
    if (before) this.#refused.delete(before);
    if (!(before ? account.takeUntilFlush(1) : account.take(1))) {
      home.missed = true;
      before?.interrupt();
      return undefined;
    }
    const stream = new Stream(home, partition, offset, tick);
    stream.session = this.#session;
    stream.isFirst = before?.revision !== stream.revision;
    stream.midstream = before ? before.interrupted : home.missed || this.missed;
    home.byPartition.set(partition, stream);
    if (before) this.#ended.push(before);
    shared.commitRuns.streamBegan(source.client.id, shared.topics.nameOf(topic), partition, tick);
    return stream;
  }

  #homeOf(topic: Topic): TopicStreams | undefined {
    let home = this.#byTopic.get(topic.key);
    if (home) return home;
    if (!this.#scope.account.take(ENTRIES_PER_TOPIC)) {
      this.missed = true;
      return undefined;
    }
    home = { scope: this.#scope, topic, byPartition: new Map(), missed: false };
    this.#byTopic.set(topic.key, home);
    return home;
  }

  #forgetTopic({ topic, byPartition }: TopicStreams): void {
    this.#scope.account.give(ENTRIES_PER_TOPIC + byPartition.size);
    byPartition.clear();
    this.#byTopic.delete(topic.key);
  }
}
