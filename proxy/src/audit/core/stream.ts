import type { Run, StreamFact } from '@kafka-gatekeeper/audit';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import { addRange, type Delivery } from './delivery.ts';
import type { ReportedStream, StreamNote } from './notes.ts';
import { joinLast, reachesGrid } from './runs.ts';
import type { ConnectionScope } from './shared.ts';
import type { TopicRef } from './topics.ts';

/** A made-up error code for a response that sends the client to a preferred read replica. */
export const REDIRECTED = -1000;
const RANGES_PER_ENTRY = 4;

/**
 * The errors for an unknown or forbidden partition. Any client can ask for one, so a new stream
 * that gets such an error and no records is not reported.
 */
const NEVER_SERVED = new Set<number>([
  ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
  ErrorCode.UNKNOWN_TOPIC_ID,
  ErrorCode.TOPIC_AUTHORIZATION_FAILED,
]);

/** The current streams of one connection on one topic. */
export interface TopicStreams {
  readonly scope: ConnectionScope;
  readonly topic: TopicRef;
  readonly byPartition: Map<number, TappedStream>;
  /**
   * True if the connection may have been sent records of this topic that the tap did not record.
   */
  missed: boolean;
}

/** One connection's unbroken run of fetches on one partition. */
export class TappedStream implements ReportedStream {
  readonly partition: number;
  readonly firstTick: number;
  /** The value of `WatchedTopics.revision` when the stream began. */
  readonly revision: number;
  readonly begin: number;
  asked: number;
  end: number;
  leaderEpoch: number | undefined;
  topicId: string | undefined;
  isFirst = false;
  midstream = false;
  /** True if the client has moved to another offset, and the tap had no room for a new stream. */
  interrupted = false;
  /**
   * The tap's own number for the fetch session that last held the stream. It is -1 once the stream
   * has been taken out of its session.
   */
  session = -1;
  /** True if the partition was fetched since the last flush, even if it then left the session. */
  fetched = true;
  /** The error code in the response to the latest fetch. */
  errorCode: number = ErrorCode.NONE;
  readonly #ofTopic: TopicStreams;
  #lastTick: number;
  #moved = true;
  #reportedState: StreamFact['state'] | undefined;
  #reportedOutOfRange = false;
  #runs: Run[] | undefined;
  #withheld: [number, number][] | undefined;
  #earlierEpochs: [number, number][] | undefined;

  constructor(ofTopic: TopicStreams, partition: number, offset: number, tick: number) {
    this.#ofTopic = ofTopic;
    this.partition = partition;
    this.revision = ofTopic.scope.shared.topics.watched.revision;
    this.firstTick = this.#lastTick = tick;
    this.begin = this.asked = this.end = offset;
  }

  /**
   * Continues the stream with a fetch at `offset`. Returns false if the fetch does not follow on
   * from the earlier ones, and so needs a new stream.
   */
  carryOn(offset: number, tick: number): boolean {
    if (this.interrupted || offset < this.asked || offset > this.end) return false;
    const wasReset = this.errorCode === ErrorCode.OFFSET_OUT_OF_RANGE && offset !== this.asked;
    if (wasReset) return false;
    this.fetched = true;
    if (offset === this.asked) return true;
    this.asked = offset;
    this.#lastTick = tick;
    this.#moved = true;
    this.errorCode = ErrorCode.NONE;
    return true;
  }

  interrupt(): void {
    this.interrupted = true;
    this.session = -1;
  }

  /** Adds the records of a response that has been written to the client. */
  extend({ end, runs, epochs, withheld }: Delivery, grid: number): void {
    if (end <= this.asked) return;
    for (const [epoch, epochEnd] of epochs) {
      if (epochEnd <= this.end) continue;
      if (epoch !== this.leaderEpoch) this.#leaveEpoch();
      this.leaderEpoch = epoch;
      this.end = epochEnd;
    }
    this.end = Math.max(this.end, end);
    this.#moved = true;
    for (const run of runs) this.#addRun(run, grid);
    for (const range of withheld) this.#addWithheld(range);
  }

  /** The stream's note for this flush. Undefined if nothing has changed since its last report. */
  cut(state: StreamFact['state']): StreamNote | undefined {
    this.fetched = false;
    const outOfRange = this.errorCode === ErrorCode.OFFSET_OUT_OF_RANGE;
    const changed = state !== this.#reportedState || outOfRange !== this.#reportedOutOfRange;
    if (!changed && !this.#moved) return undefined;
    const isBlank = this.#reportedState === undefined && this.end === this.begin;
    if (isBlank && !this.midstream && NEVER_SERVED.has(this.errorCode)) return undefined;

    const note: StreamNote = {
      kind: 'stream',
      source: this.#ofTopic.scope.source,
      topic: this.#ofTopic.topic,
      partition: this.partition,
      stream: this,
      firstTick: this.firstTick,
      lastTick: this.#lastTick,
      begin: this.begin,
      asked: this.asked,
      end: this.end,
      state,
      outOfRange,
      isFirst: this.isFirst,
      midstream: this.midstream,
      moved: this.#moved,
      leaderEpoch: this.leaderEpoch,
      earlierEpochs: this.#earlierEpochs,
      runs: this.#runs,
      withheld: this.#withheld,
    };
    this.#reportedState = state;
    this.#reportedOutOfRange = outOfRange;
    this.#moved = false;
    this.#runs = this.#withheld = this.#earlierEpochs = undefined;
    return note;
  }

  reportAgain(): void {
    this.#reportedState = undefined;
  }

  forgetRuns(): void {
    this.#runs = undefined;
  }

  discard(): void {
    const { byPartition, scope } = this.#ofTopic;
    if (byPartition.get(this.partition) !== this) return;
    // What the stream was sent after its last note was taken will never be reported.
    if (this.#moved) scope.account.drop();
    this.#ofTopic.missed = true;
    byPartition.delete(this.partition);
    scope.account.release(1);
  }

  #leaveEpoch(): void {
    if (this.leaderEpoch === undefined || !this.#ofTopic.scope.account.takeUntilFlush(1)) return;
    (this.#earlierEpochs ??= []).push([this.leaderEpoch, this.end]);
  }

  /**
   * Keeps the hashes of a range of offsets. The stream's first range in a flush costs no extra
   * memory budget. Further separate ranges are kept only while that budget is under half full.
   */
  #addRun(run: Run, grid: number): void {
    const { extras, shared } = this.#ofTopic.scope;
    if (reachesGrid(run, grid)) shared.flushEarly();
    if (!this.#runs) this.#runs = [run];
    else if (joinLast(this.#runs, run, grid, extras.isUnderHalfFull)) return;
    else if (extras.isUnderHalfFull && extras.takeUntilFlush(1)) this.#runs.push(run);
  }

  #addWithheld([begin, end]: [number, number]): void {
    const ranges = (this.#withheld ??= []);
    const needsEntry = addRange(ranges, begin, end) && ranges.length % RANGES_PER_ENTRY === 0;
    if (needsEntry && !this.#ofTopic.scope.account.takeUntilFlush(1)) ranges.pop();
  }
}
