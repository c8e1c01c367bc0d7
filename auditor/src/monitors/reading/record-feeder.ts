/** Turns a topic's batches into the owners and field values that its monitors take. */
import { qualifiedName, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { fetchBatches, hasCode, type KafkaClient, type LedTopic } from '@kafka-gatekeeper/kafka';
import type {
  Candidate,
  Feed,
  Place,
  RecordValues,
  TopicMonitors,
} from '@kafka-gatekeeper/monitors';
import type { FieldReader, FieldValues, RuleSet } from '@kafka-gatekeeper/rules';
import { asksForRegistry, Unchecked } from '@kafka-gatekeeper/serde';
import { copyOfLabel, ownerLabel, type ThrottledLog } from '@kafka-gatekeeper/service';
import { isQuarantined, rulesInMark, type MarkedRecord } from '@kafka-gatekeeper/stored';
import { decompress, ErrorCode, RecordCursor, type RecordBatch } from '@kafka-gatekeeper/wire';
import type { QuarantineMarks } from '../../log-reader/quarantine-marks.ts';
import { RegistryNeed } from './registry-need.ts';
import { SchemaNotAtHand, SchemaWaits } from './schema-waits.ts';

const MAX_BATCH_BYTES = 128 << 20;

export interface FeederContext {
  readonly kafka: KafkaClient;
  readonly marks: Pick<QuarantineMarks, 'of'>;
  readonly log: ThrottledLog;
}

/** One rule's monitors, and the reader of the fields that they take. */
interface Input {
  readonly feed: Feed;
  readonly reader: FieldReader;
  readonly spec: GatekeeperRule['spec'];
}

/** A record as each input sees it. Undefined where the rule's `when` leaves it out. */
type Seen = (FieldValues | undefined)[];

export class RecordFeeder {
  readonly #context: FeederContext;
  readonly #monitors: TopicMonitors;
  readonly #inputs: Input[];
  readonly #schemas: SchemaWaits;
  readonly #registryNeed = new RegistryNeed();

  /** A feeder serves the monitors until their rules change. */
  constructor(context: FeederContext, monitors: TopicMonitors, rules: RuleSet) {
    this.#context = context;
    this.#monitors = monitors;
    this.#inputs = monitors.feeds.map((feed) => {
      const isFeeds = ({ metadata }: GatekeeperRule): boolean =>
        qualifiedName(metadata) === feed.rule;
      const rule = rules.rules.find(isFeeds)!;
      return { feed, reader: rules.fieldReader(rule, feed.fields), spec: rule.spec };
    });
    this.#schemas = new SchemaWaits(this.#inputs.flatMap(({ reader }) => reader.prepare ?? []));
  }

  /** Whether the latest records could not be read, because the auditor has no schema registry. */
  get lacksRegistry(): boolean {
    return this.#registryNeed.isNeeded;
  }

  /** While the records cannot be read, their owners would seem silent. That time is not judged. */
  excuseUnreadTime(): void {
    if (this.lacksRegistry) this.#monitors.outage(this.#monitors.readUpTo, Date.now());
  }

  /**
   * Adds the batch's records that have not been read yet and are not withheld. It stops before one
   * whose schema is not at hand, and throws `SchemaNotAtHand`.
   */
  async add({ topic, topicId }: LedTopic, partition: number, batch: RecordBatch): Promise<void> {
    const bytes = decompress(batch.compression, batch.payload, MAX_BATCH_BYTES);
    const from = this.#monitors.nextOffset(partition);
    const { baseOffset } = batch;
    const batchName = `${partition}/${baseOffset}`;
    let isWithheld: ((record: MarkedRecord) => boolean) | undefined;
    let hasSkipped = false;
    await this.#schemas.fetch(topic, () => unmarkedRecords(batch, bytes, from));
    for (const cursor = new RecordCursor(batch, bytes); cursor.next();) {
      const offset = baseOffset + cursor.offsetDelta;
      if (offset < from) continue;
      if (isQuarantined(cursor)) {
        // If the quarantine log cannot be read, the next attempt goes on from this record.
        this.#monitors.readTo(partition, offset);
        isWithheld ??= await this.#context.marks.of(topic);
        if (isWithheld({ topicId, partition, offset, rules: () => rulesInMark(cursor) })) continue;
      }
      let seen = this.#read(cursor, topic);
      if (seen instanceof Unchecked && this.#schemas.isFlooded(batchName)) {
        if (!hasSkipped) this.#skipFlood(topic, { partition, offset });
        hasSkipped = true;
        continue;
      }
      if (seen instanceof Unchecked) {
        this.#monitors.readTo(partition, offset);
        seen = await this.#fetchAndRead(cursor, topic);
      }
      this.#noteUndecoded(seen, batchName);
      if (!this.lacksRegistry) this.#feed(seen, partition, offset, cursor.timestamp);
    }
    this.excuseUnreadTime();
  }

  /** Reads both records of each pair whose keys have the same hash, to see if the keys are equal. */
  async confirmDuplicates(topic: LedTopic, until: number): Promise<void> {
    const compared: [Candidate, RecordValues?, RecordValues?][] = [];
    for (const candidate of this.#monitors.candidates()) {
      const input = this.#inputs.findIndex(({ feed }) => feed.rule === candidate.rule);
      const first = await this.#readBack(topic, candidate.first, input);
      const second = await this.#readBack(topic, candidate.second, input);
      compared.push([candidate, first, second]);
      if (performance.now() > until) break;
    }
    // All at once, so that an alert does not go out with the first few keys of a repeated batch.
    for (const [candidate, first, second] of compared) candidate.resolve(first, second);
  }

  /** Undefined if retention or compaction has removed the record. */
  async #readBack(
    { topic, topicId, partitions }: LedTopic,
    { partition, offset }: Place,
    input: number,
  ): Promise<RecordValues | undefined> {
    const led = partitions[partition]!;
    const options = { topicId, leaderId: led.leaderId, maxBytes: 1, maxWaitMs: 0 };
    const fetched = await fetchBatches(this.#context.kafka, led, offset, options).catch(
      (error: unknown) => {
        if (hasCode(error, ErrorCode.OFFSET_OUT_OF_RANGE)) return undefined;
        throw error;
      },
    );
    const batch = fetched?.batches[0];
    if (!batch || batch.isControl) return undefined;
    const bytes = decompress(batch.compression, batch.payload, MAX_BATCH_BYTES);
    for (const cursor = new RecordCursor(batch, bytes); cursor.next();) {
      if (batch.baseOffset + cursor.offsetDelta !== offset) continue;
      const values = (await this.#fetchAndRead(cursor, topic))[input];
      return values && forMonitors(values);
    }
    return undefined;
  }

  /** All rules read a record before any is fed, so that none gets it twice after a wait. */
  #read(record: RecordCursor, topic: string): Seen | Unchecked {
    const seen: Seen = [];
    for (const { reader } of this.#inputs) {
      const values = reader.read(record, topic);
      if (values instanceof Unchecked) return values;
      seen.push(values);
    }
    return seen;
  }

  async #fetchAndRead(record: RecordCursor, topic: string): Promise<Seen> {
    await this.#schemas.fetch(topic, () => [record]);
    const seen = this.#read(record, topic);
    if (seen instanceof Unchecked) throw new SchemaNotAtHand(seen.cause);
    return seen;
  }

  #feed(seen: Seen, partition: number, offset: number, timestamp: number): void {
    for (const [index, values] of seen.entries()) {
      if (values) this.#inputs[index]!.feed.add(partition, offset, timestamp, forMonitors(values));
    }
  }

  #noteUndecoded(seen: Seen, batchName: string): void {
    let needsRegistry = false;
    for (const [index, values] of seen.entries()) {
      if (values?.undecoded === undefined) continue;
      for (const { reason, cause } of values.undecoded) {
        if (reason === 'schema') this.#schemas.noteUnknown(batchName, cause);
        needsRegistry ||= asksForRegistry(cause) && needsFields(this.#inputs[index]!, values);
      }
    }
    this.#registryNeed.note(needsRegistry);
  }

  /** A skip leaves the time in which the batch arrived unjudged, so once for a batch is enough. */
  #skipFlood(topic: string, { partition, offset }: Place): void {
    const cause = 'the records name many schema ids that the registry does not have';
    const fields = { topic, partition, from: offset, cause };
    this.#context.log.write('warn', fields, 'the monitors skip records', `skip ${topic}`);
    this.#monitors.skipTo(partition, offset + 1);
  }
}

/** Monitors that only count a topic's records, or find owners in a header, work on any bytes. */
function needsFields({ feed, spec }: Input, { defaulted }: FieldValues): boolean {
  if (feed.fields.length > 0 || spec.when !== undefined) return true;
  return defaulted && spec.monitors!.some(({ per }) => per === 'owner');
}

/** A record may name an owner of any length, and the monitors keep the name. */
function forMonitors({ owner, defaulted, values }: FieldValues): RecordValues {
  return { owner: copyOfLabel(ownerLabel(owner)), defaulted, values };
}

/** A marked record is probably withheld, and then nobody needs its schema. */
function* unmarkedRecords(
  batch: RecordBatch,
  bytes: Buffer,
  from: number,
): Generator<RecordCursor> {
  for (const cursor = new RecordCursor(batch, bytes); cursor.next();) {
    if (batch.baseOffset + cursor.offsetDelta >= from && !isQuarantined(cursor)) yield cursor;
  }
}
