import type { Run, StreamFact } from '@kafka-gatekeeper/audit';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import { addRange, type Delivery } from './delivery.ts';
import type { ReportedStream, StreamNote } from './notes.ts';
import { joinLast, reachesGrid } from './runs.ts';
import type { Scope } from './shared.ts';
import type { Topic } from './topics.ts';

/** Stands for an answer that sends the client to another replica. It is no code of Kafka's. */
export const REDIRECTED = -1000;
const RANGES_PER_ENTRY = 4;

/** Anybody can ask for a partition that does not exist, or that is not theirs to read. */
const NEVER_SERVED = new Set<number>([
  ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
  ErrorCode.UNKNOWN_TOPIC_ID,
  ErrorCode.TOPIC_AUTHORIZATION_FAILED,
]);

/** The current streams of one connection on one topic. */
export interface TopicStreams {
  readonly scope: Scope;
  readonly topic: Topic;
  readonly byPartition: Map<number, Stream>;
  /** The connection may have been sent records of the topic that no stream holds. */
  missed: boolean;
}

/** One connection's unbroken run of fetches on one partition. */
export class Stream implements ReportedStream {
  readonly partition: number;
  readonly firstTick: number;
  /** Of the watched topics, when it began. */
  readonly revision: number;
  readonly begin: number;
  asked: number;
  end: number;
  leaderEpoch: number | undefined;
  topicId: string | undefined;
  isFirst = false;
  midstream = false;
  /** A fetch that broke the run could not be recorded. */
  interrupted = false;
  /** Which of the connection's fetch sessions it is in, or was last in. */
  session = -1;
  /** It was fetched since the last flush, whatever its session says. */
  fetched = true;
  /** How its latest fetch was answered. */
  errorCode: number = ErrorCode.NONE;
  readonly #home: TopicStreams;
  #lastTick: number;
  #moved = true;
  #reportedState: StreamFact['state'] | undefined;
  #reportedOutOfRange = false;
  #runs: Run[] | undefined;
  #withheld: [number, number][] | undefined;
  #earlierEpochs: [number, number][] | undefined;

  constructor(home: TopicStreams, partition: number, offset: number, tick: number) {
    this.#home = home;
    this.partition = partition;
    this.revision = home.scope.shared.topics.watched.revision;
    this.firstTick = this.#lastTick = tick;
    this.begin = this.asked = this.end = offset;
  }

  /** Returns false if a fetch at this offset breaks the run. */
  carryOn(offset: number, tick: number): boolean {
    if (this.interrupted || offset < this.asked || offset > this.end) return false;
    const wasSentOn = this.errorCode === ErrorCode.OFFSET_OUT_OF_RANGE && offset !== this.asked;
    if (wasSentOn) return false;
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

  /** Takes what was written to the connection. */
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

  /** The note for this flush, unless its last report still holds. */
  cut(state: StreamFact['state']): StreamNote | undefined {
    this.fetched = false;
    const outOfRange = this.errorCode === ErrorCode.OFFSET_OUT_OF_RANGE;
    const changed = state !== this.#reportedState || outOfRange !== this.#reportedOutOfRange;
    if (!changed && !this.#moved) return undefined;
    const isBlank = this.#reportedState === undefined && this.end === this.begin;
    if (isBlank && !this.midstream && NEVER_SERVED.has(this.errorCode)) return undefined;

    const note: StreamNote = {
      kind: 'stream',
      source: this.#home.scope.source,
      topic: this.#home.topic,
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
    const { byPartition, scope } = this.#home;
    if (byPartition.get(this.partition) !== this) return;
    // What it was sent since the cut goes with it.
    if (this.#moved) scope.account.drop();
    this.#home.missed = true;
    byPartition.delete(this.partition);
    scope.account.give(1);
  }

  #leaveEpoch(): void {
    if (this.leaderEpoch === undefined || !this.#home.scope.account.takeUntilFlush(1)) return;
    (this.#earlierEpochs ??= []).push([this.leaderEpoch, this.end]);
  }

  /** The first run is part of the stream's entry. The others are kept only if there is room. */
  #addRun(run: Run, grid: number): void {
    const { extras, shared } = this.#home.scope;
    if (reachesGrid(run, grid)) shared.hurry();
    if (!this.#runs) this.#runs = [run];
    else if (joinLast(this.#runs, run, grid, extras.hasSpare)) return;
    else if (extras.hasSpare && extras.takeUntilFlush(1)) this.#runs.push(run);
  }

  #addWithheld([begin, end]: [number, number]): void {
    const ranges = (this.#withheld ??= []);
    const needsEntry = addRange(ranges, begin, end) && ranges.length % RANGES_PER_ENTRY === 0;
    if (needsEntry && !this.#home.scope.account.takeUntilFlush(1)) ranges.pop();
  }
}
