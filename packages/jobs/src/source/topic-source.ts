/**
 * Reads a topic's committed records, up to the end that it had at the start. It joins no group.
 * Partitions take turns, and each one's records stay in order.
 */
import { addAbortListener } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import {
  describeTopics,
  fetchAtLeader,
  hasCode,
  leadersOf,
  offsetsOfTopic,
  splitFetched,
  withRetries,
  type FetchedBatches,
  type KafkaClient,
  type LedTopic,
} from '@kafka-gatekeeper/kafka';
import { isQuarantined } from '@kafka-gatekeeper/stored';
import { decompress, ErrorCode, isPlaceholder, RecordCursor } from '@kafka-gatekeeper/wire';
import type { Header, RecordBatch } from '@kafka-gatekeeper/wire';
import { LATE_MS } from './early-stop.ts';
import type { Progress, Source, SourceRecord, TopicPlace } from './source.ts';
import { explainRefusal, fairShares, patiently, selectRanges } from './topic-ranges.ts';
import type { OffsetRange, SelectedRanges, TopicSelection } from './topic-ranges.ts';
import type { Unread } from './unread.ts';

export { describeEmpty, type TopicSelection } from './topic-ranges.ts';

const MAX_BATCH_BYTES = 128 << 20;
/** What one turn fetches, over all its partitions. */
const TURN_BYTES = 4 << 20;
const TURN_PARTITIONS = 32;
/** Most transactions end within moments. One that takes longer is reported, and not waited for. */
const OPEN_TRANSACTION_MS = 3000;
const PAUSE_MS = 100;
const NO_HEADERS: readonly Header[] = [];

export interface TopicRecord extends SourceRecord {
  readonly place: TopicPlace;
  readonly batch: RecordBatch;
  /** The record's position in its batch. */
  readonly index: number;
  /** Whether it is marked as quarantined. */
  readonly quarantined: boolean;
}

export interface TopicSource extends Source<TopicRecord> {
  /** Sentences on what has been passed over so far. Show them when the read ends. */
  warnings(): string[];
}

export interface OpenedTopic extends TopicSource {
  /** False if a record that was asked for could not be read. A warning then says why. */
  isWhole(): boolean;
}

interface Reading extends OffsetRange {
  /** How many more records this partition may give before the limit is shared out again. */
  share: number;
  /** When a fetch first found nothing at `position`. */
  blockedAt?: number;
}

const offsetsLeft = ({ position, end }: OffsetRange): number => Math.max(end - position, 0);

/** A request cannot be taken back, so a cancelled read stops waiting for its answer. */
async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  const aborted = Promise.withResolvers<never>();
  using _listener = addAbortListener(signal, () => aborted.reject(signal.reason));
  return await Promise.race([work, aborted.promise]);
}

class TopicReader {
  readonly #kafka: KafkaClient;
  readonly #selection: TopicSelection;
  readonly #readings: Reading[];
  readonly #unread: Unread;
  readonly #topicId: string;
  readonly #total: number;
  #led: LedTopic;
  #wanted: number;

  constructor(
    kafka: KafkaClient,
    selection: TopicSelection,
    { led, ranges, unread }: SelectedRanges,
  ) {
    this.#unread = unread;
    this.#kafka = kafka;
    this.#selection = selection;
    this.#led = led;
    this.#topicId = led.topicId;
    this.#readings = ranges.map((range) => ({ ...range, share: 0 }));
    this.#wanted = selection.limit ?? Infinity;
    this.#total = this.#left();
  }

  progress(): Progress {
    return { done: this.#total - this.#left(), total: this.#total };
  }

  async *read(signal?: AbortSignal): AsyncGenerator<TopicRecord[]> {
    // Not every offset holds a selected record, so a partition may end with some of its share left.
    while (this.#left() > 0) {
      const shares = fairShares(this.#wanted, this.#readings.map(offsetsLeft));
      for (const [index, reading] of this.#readings.entries()) reading.share = shares[index]!;
      const isDue = (reading: Reading): boolean => reading.share > 0 && offsetsLeft(reading) > 0;
      const queue = this.#readings.filter(isDue);
      while (queue.length > 0) {
        const turn = queue.splice(0, TURN_PARTITIONS);
        yield* this.#takeTurn(turn, signal);
        if (this.#unread.absent > 0) this.#unread.cleanupPolicy ??= await this.#cleanupPolicy();
        queue.push(...turn.filter(isDue));
      }
    }
  }

  #left(): number {
    const offsets = this.#readings.reduce((sum, reading) => sum + offsetsLeft(reading), 0);
    return Math.min(offsets, this.#wanted);
  }

  async *#takeTurn(turn: Reading[], signal?: AbortSignal): AsyncGenerator<TopicRecord[]> {
    const fetching = withRetries(patiently(signal), (isRetry) => this.#fetch(turn, isRetry));
    const fetched = await unlessAborted(fetching, signal).catch(async (error: unknown) => {
      const isOutOfRange = hasCode(error, ErrorCode.OFFSET_OUT_OF_RANGE);
      if (isOutOfRange && (await this.#skipDeleted())) return undefined;
      throw explainRefusal(error, this.#selection.topic);
    });
    if (!fetched) return;
    // One partition's empty answer may only mean that the others filled the response.
    if (fetched.every(([, { batches }]) => batches.length === 0))
      return await this.#waitForTransactions(turn, signal);

    for (const [reading, { batches, aborted }] of fetched) {
      for (const batch of batches) {
        signal?.throwIfAborted();
        if (reading.share === 0 || offsetsLeft(reading) === 0) break;
        reading.blockedAt = undefined;
        // A gateway serves a marker at the last offset of a batch that it withholds whole.
        const first = isPlaceholder(batch) ? batch.lastOffset + 1 : batch.baseOffset;
        this.#passAbsent(reading, first, batch);
        if (batch.isControl || aborted.has(batch)) {
          reading.position = batch.lastOffset + 1;
          continue;
        }
        const records = this.#take(reading, batch);
        if (records.length > 0) yield records;
      }
    }
  }

  /** Sends one request to each leader. */
  async #fetch(turn: Reading[], isRetry: boolean): Promise<[Reading, FetchedBatches][]> {
    const { topic } = this.#selection;
    if (isRetry) this.#led = await leadersOf(this.#kafka, topic);
    const maxBytes = Math.floor(TURN_BYTES / turn.length);
    const byLeader = Map.groupBy(turn, (it) => this.#led.partitions[it.partition]!.leaderId);
    const requests = [...byLeader].map(async ([leaderId, led]) => {
      const wanted = led.map(({ partition, position }) => ({
        partition,
        offset: position,
        maxBytes,
      }));
      const options = { topicId: this.#topicId, maxWaitMs: 0, maxBytes: TURN_BYTES };
      const answers = await fetchAtLeader(this.#kafka, leaderId, topic, wanted, options);
      return led.map((reading, index): [Reading, FetchedBatches] => [
        reading,
        splitFetched({ topic, partition: reading.partition }, answers[index]!),
      ]);
    });
    return (await Promise.all(requests)).flat();
  }

  /** Moves on to each partition's log start offset. Returns false if none had fallen behind it. */
  async #skipDeleted(): Promise<boolean> {
    const starts = await offsetsOfTopic(this.#kafka, this.#led, 'earliest');
    const before = this.#unread.deleted;
    for (const reading of this.#readings) {
      const start = Math.min(starts[reading.partition]!, reading.end);
      this.#unread.deleted += Math.max(start - reading.position, 0);
      reading.position = Math.max(start, reading.position);
    }
    return this.#unread.deleted > before;
  }

  /** Kafka gives a read_committed reader nothing from the first offset of an open transaction on. */
  async #waitForTransactions(turn: Reading[], signal?: AbortSignal): Promise<void> {
    for (const reading of turn) {
      reading.blockedAt ??= performance.now();
      if (performance.now() - reading.blockedAt < OPEN_TRANSACTION_MS) continue;
      this.#unread.blocked.push({ ...reading });
      reading.position = reading.end;
    }
    await unlessAborted(delay(PAUSE_MS), signal);
  }

  async #cleanupPolicy(): Promise<Unread['cleanupPolicy']> {
    const { topic } = this.#selection;
    const settings = (await describeTopics(this.#kafka, [topic])).get(topic)!;
    if (settings instanceof Error) return 'unknown';
    return settings.compacted ? 'compact' : 'delete';
  }

  /** Moves on to `offset`, over offsets that hold no record. Their time is taken from `batch`. */
  #passAbsent(reading: Reading, offset: number, batch: RecordBatch): void {
    const next = Math.min(offset, reading.end);
    if (next <= reading.position) return;
    if (batch.baseTimestamp < (this.#selection.until ?? Infinity) + LATE_MS)
      this.#unread.absent += next - reading.position;
    reading.position = next;
  }

  #isInTime(timestamp: number): boolean {
    const { since, until } = this.#selection;
    if (since === undefined && until === undefined) return true;
    if (timestamp < 0) this.#unread.timeless++;
    // Producers set timestamps, so a record in the range may follow any number of later ones.
    return timestamp >= Math.max(since ?? 0, 0) && timestamp < (until ?? Infinity);
  }

  #take(reading: Reading, batch: RecordBatch): TopicRecord[] {
    const { partition } = reading;
    const bytes = decompress(batch.compression, batch.payload, MAX_BATCH_BYTES);
    const records: TopicRecord[] = [];
    for (const cursor = new RecordCursor(batch, bytes); cursor.next();) {
      const { index, keyStart, keyLength, valueStart, valueLength, timestamp } = cursor;
      const offset = batch.baseOffset + cursor.offsetDelta;
      if (offset < reading.position) continue;
      if (offset >= reading.end) break;
      this.#passAbsent(reading, offset, batch);
      reading.position = offset + 1;
      if (!this.#isInTime(timestamp)) continue;

      const decoded = cursor.headerCount === 0 ? NO_HEADERS : cursor.headers();
      const headers = (): readonly Header[] => decoded;
      const view = { bytes, keyStart, keyLength, valueStart, valueLength, timestamp, headers };
      const quarantined = isQuarantined(cursor);
      records.push({ place: { partition, offset }, view, batch, index, quarantined });
      this.#wanted--;
      reading.share--;
      if (reading.share === 0) return records;
    }
    this.#passAbsent(reading, batch.lastOffset + 1, batch);
    return records;
  }
}

/** Throws if the topic or the partition does not exist, or may not be read. */
export async function openTopic(
  kafka: KafkaClient,
  selection: TopicSelection,
  signal?: AbortSignal,
): Promise<OpenedTopic> {
  try {
    const selected = await unlessAborted(selectRanges(kafka, selection, signal), signal);
    const reader = new TopicReader(kafka, selection, selected);
    const { unread } = selected;
    return {
      name: `topic ${selection.topic}`,
      recordsAsJson: false,
      read: (cancelled) => reader.read(cancelled),
      progress: () => reader.progress(),
      warnings: () => [...unread.gaps(), ...unread.caveats()],
      isWhole: () => unread.gaps().length === 0,
    };
  } catch (error) {
    throw explainRefusal(error, selection.topic);
  }
}
