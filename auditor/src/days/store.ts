/** Reads and writes the daily history's topic. Only each record's offset is kept in memory. */
import {
  ensureTopic,
  fetchBatches,
  findTopic,
  offsetOf,
  readRanges,
  retryFor,
  retrying,
  TopicWriter,
  type KafkaClient,
  type OwnTopic,
} from '@kafka-gatekeeper/kafka';
import { buildBatch, recordsOf } from '@kafka-gatekeeper/wire';
import {
  DAY_VERSION,
  dayKey,
  daysTopic,
  decodeDay,
  encodeDay,
  parseDayKey,
  type DayRecord,
  type PartitionDay,
} from '@kafka-gatekeeper/stored';

/** How long a request is retried: enough for a new topic to get its leader, or a leader to move. */
const RETRY_FOR_MS = 5000;

export type DayReader = Pick<DayStore, 'days' | 'has' | 'read' | 'readWhole'>;

export class DayStore {
  readonly topic: OwnTopic;
  readonly #kafka: KafkaClient;
  readonly #writer: TopicWriter;
  readonly #onDamaged: (offset: number) => void;
  /** The offset of the latest record, by bucket and day. */
  readonly #offsets = new Map<number, Map<string, number>>();
  #topicId: string | undefined;
  #next = 0;
  #refreshed: Promise<unknown> = Promise.resolve();

  constructor(kafka: KafkaClient, prefix: string, onDamaged: (offset: number) => void) {
    this.topic = daysTopic(prefix);
    this.#kafka = kafka;
    this.#writer = new TopicWriter(kafka, this.topic.name, { retry: retryFor(RETRY_FOR_MS) });
    this.#onDamaged = onDamaged;
  }

  /** Creates the history topic unless it exists, and reads it to its end. */
  async open(): Promise<void> {
    await retrying(RETRY_FOR_MS, async () => {
      const { topicId } = await ensureTopic(this.#kafka, this.topic);
      await this.refresh();
      // A broker that has not heard of the topic yet must not make the history look empty.
      if (this.#topicId !== topicId)
        throw new Error(`${this.topic.name} is not known to all brokers yet`);
    });
  }

  /** Reads the topic to its end, and so learns of all that any auditor wrote before this call. */
  refresh(): Promise<void> {
    const done = this.#refreshed.then(() => retrying(RETRY_FOR_MS, () => this.#readToEnd()));
    this.#refreshed = done.catch(() => {});
    return done;
  }

  /** The days for which the bucket has a record, oldest first. */
  days(bucket: number): string[] {
    return [...this.#offsetsOf(bucket).keys()].sort();
  }

  has(day: string, bucket: number): boolean {
    return this.#offsetsOf(bucket).has(day);
  }

  /**
   * The partitions that a bucket holds for a day. Undefined if the record is missing or damaged.
   */
  async read(day: string, bucket: number): Promise<PartitionDay[] | undefined> {
    return (await this.readWhole(day, bucket))?.partitions;
  }

  async readWhole(day: string, bucket: number): Promise<DayRecord | undefined> {
    let record = await this.#fetch(day, bucket);
    if (record === 'replaced') {
      await this.refresh();
      record = await this.#fetch(day, bucket);
    }
    if (record === 'replaced') throw new Error(`${this.topic.name} has lost its record of ${day}`);
    if (!record) return undefined;
    const decoded = await decodeDay(record.value);
    if ('partitions' in decoded) return decoded;
    if ('newerVersion' in decoded) {
      throw new Error(
        `${this.topic.name} holds ${day} in version ${decoded.newerVersion}, and this auditor reads up to version ${DAY_VERSION}. Run the release that wrote it, or a later one`,
      );
    }
    this.#onDamaged(record.offset);
    return undefined;
  }

  async write(day: string, bucket: number, contents: DayRecord): Promise<void> {
    const record = { key: dayKey(day, bucket), value: await encodeDay(contents) };
    const offset = await this.#writer.writeBatch(buildBatch([record]));
    this.#remember(day, bucket, offset);
  }

  /**
   * Notes the offset of a day's record, unless a higher one is known. A refresh may read an old
   * record after a write has replaced it.
   */
  #remember(day: string, bucket: number, offset: number): void {
    const offsets = this.#offsetsOf(bucket);
    offsets.set(day, Math.max(offset, offsets.get(day) ?? 0));
  }

  #offsetsOf(bucket: number): Map<string, number> {
    if (!this.#offsets.has(bucket)) this.#offsets.set(bucket, new Map());
    return this.#offsets.get(bucket)!;
  }

  /**
   * Fetches a day's record from the offset that was noted for it. Resolves to `replaced` if the
   * record is no longer there, as happens when a newer one was written and compaction has run.
   */
  async #fetch(
    day: string,
    bucket: number,
  ): Promise<{ offset: number; value: Buffer } | 'replaced' | undefined> {
    const offset = this.#offsetsOf(bucket).get(day);
    if (offset === undefined) return undefined;
    const partition = { topic: this.topic.name, partition: 0 };
    const { batches } = await fetchBatches(this.#kafka, partition, offset, { maxBytes: 1 });
    const records = batches.flatMap((batch) => [...recordsOf(batch)]);
    const value = records.find((record) => record.offset === offset)?.value;
    return value ? { offset, value } : 'replaced';
  }

  async #readToEnd(): Promise<void> {
    const { name } = this.topic;
    const found = await findTopic(this.#kafka, name);
    if (!found) return this.#startOver(undefined);
    const { topicId } = found;

    const partition = { topic: name, partition: 0 };
    const earliest = await offsetOf(this.#kafka, partition, 'earliest');
    const end = await offsetOf(this.#kafka, partition, 'latest');
    if (topicId !== this.#topicId || end < this.#next) this.#startOver(topicId);
    const unread = { ...partition, begin: Math.max(earliest, this.#next), end };
    for await (const records of readRanges(this.#kafka, [unread])) {
      for (const { key, value, offset } of records) {
        const place = parseDayKey(key);
        if (place === undefined) this.#onDamaged(offset);
        else if (value === null) this.#offsetsOf(place.bucket).delete(place.day);
        else this.#remember(place.day, place.bucket, offset);
      }
    }
    this.#next = end;
    for (const offsets of this.#offsets.values()) {
      for (const [day, offset] of offsets) if (offset < earliest) offsets.delete(day);
    }
  }

  #startOver(topicId: string | undefined): void {
    this.#offsets.clear();
    this.#topicId = topicId;
    this.#next = 0;
  }
}
