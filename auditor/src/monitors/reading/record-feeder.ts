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
import { asksForRegistry, Unchecked, type RecordView } from '@kafka-gatekeeper/serde';
import { copyOfLabel, ownerLabel, type ThrottledLog } from '@kafka-gatekeeper/service';
import { isQuarantined, rulesInMark, type MarkedRecord } from '@kafka-gatekeeper/stored';
import { decompress, ErrorCode, RecordCursor, type RecordBatch } from '@kafka-gatekeeper/wire';
import type { QuarantineMarks } from '../../log-reader/quarantine-marks.ts';
import { NO_REGISTRY, type RegistryNeed } from './registry-need.ts';
import { SchemaNotAtHand, SchemaWaits, type RegistryHealth } from './schema-waits.ts';

const MAX_BATCH_BYTES = 128 << 20;
const FLOODED = 'the records name many schema ids that the registry does not have';

export interface FeederContext {
  readonly kafka: KafkaClient;
  readonly marks: Pick<QuarantineMarks, 'of'>;
  readonly log: ThrottledLog;
  readonly registry: RegistryHealth | undefined;
}

/** One rule's monitors, and the reader of the fields that they take. */
interface Input {
  readonly feed: Feed;
  readonly reader: FieldReader;
  /** False if the monitors take nothing from a record's key or value. */
  readonly readsContents: boolean;
}

/** A record as each input sees it. Undefined where the rule's `when` leaves it out. */
type Seen = (FieldValues | undefined)[];

export class RecordFeeder {
  readonly #context: FeederContext;
  readonly #monitors: TopicMonitors;
  readonly #inputs: Input[];
  readonly #schemas: SchemaWaits;
  readonly #registryNeed: RegistryNeed;

  /** A feeder serves the monitors until their rules change. */
  constructor(
    context: FeederContext,
    monitors: TopicMonitors,
    rules: RuleSet,
    registryNeed: RegistryNeed,
  ) {
    this.#context = context;
    this.#registryNeed = registryNeed;
    this.#monitors = monitors;
    this.#inputs = monitors.feeds.map((feed) => {
      const isFeeds = ({ metadata }: GatekeeperRule): boolean =>
        qualifiedName(metadata) === feed.rule;
      const rule = rules.rules.find(isFeeds)!;
      const reader = rules.fieldReader(rule, feed.fields);
      return { feed, reader, readsContents: needsContents(rule, feed) };
    });
    const readers = this.#inputs.filter(({ readsContents }) => readsContents);
    const prepares = readers.flatMap(({ reader }) => reader.prepare ?? []);
    this.#schemas = new SchemaWaits(prepares, context.registry);
  }

  /** Why records are being passed over, if they are. */
  get trouble(): string | undefined {
    if (this.#lacksRegistry) return NO_REGISTRY;
    const cause = this.#schemas.skipCause;
    return cause && `Records are skipped for want of their schema: ${cause}`;
  }

  get #lacksRegistry(): boolean {
    return this.#registryNeed.isNeeded && this.#inputs.some(({ readsContents }) => readsContents);
  }

  /** While the records cannot be read, their owners would seem silent. That time is not judged. */
  excuseUnreadTime(): void {
    if (this.#lacksRegistry) this.#monitors.outage(this.#monitors.readUpTo, Date.now());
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
    // A skip leaves the time in which the batch arrived unjudged, so once for a batch is enough.
    const skip = (offset: number, cause: string): void => {
      if (hasSkipped) return;
      hasSkipped = true;
      const fields = { topic, partition, from: offset, cause };
      this.#context.log.write('warn', fields, 'the monitors skip records', `skip ${topic}`);
      this.#monitors.skipTo(partition, offset + 1);
    };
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
      if (seen instanceof Unchecked && !this.#schemas.isFlooded(batchName)) {
        this.#monitors.readTo(partition, offset);
        seen = await this.#fetchAndRead(cursor, topic);
        if (seen instanceof Unchecked && !this.#schemas.givesUp({ partition, offset }, seen.cause))
          throw new SchemaNotAtHand(seen.cause);
      }
      if (seen instanceof Unchecked) {
        skip(offset, this.#schemas.isFlooded(batchName) ? FLOODED : seen.cause);
        continue;
      }
      if (cursor.valueLength >= 0) this.#noteDecoding(seen, topic, batchName);
      if (this.#lacksRegistry) skip(offset, NO_REGISTRY);
      else this.#feed(seen, partition, offset, cursor.timestamp);
    }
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
      const seen = await this.#fetchAndRead(cursor, topic);
      if (seen instanceof Unchecked) throw new SchemaNotAtHand(seen.cause);
      const values = seen[input];
      return values && forMonitors(values);
    }
    return undefined;
  }

  /** All rules read a record before any is fed, so that none gets it twice after a wait. */
  #read(record: RecordCursor, topic: string): Seen | Unchecked {
    const seen: Seen = [];
    for (const { reader, readsContents } of this.#inputs) {
      const values = reader.read(readsContents ? record : withoutContents(record), topic);
      if (values instanceof Unchecked) return values;
      seen.push(values);
    }
    return seen;
  }

  async #fetchAndRead(record: RecordCursor, topic: string): Promise<Seen | Unchecked> {
    await this.#schemas.fetch(topic, () => [record]);
    return this.#read(record, topic);
  }

  #feed(seen: Seen, partition: number, offset: number, timestamp: number): void {
    for (const [index, values] of seen.entries()) {
      if (values) this.#inputs[index]!.feed.add(partition, offset, timestamp, forMonitors(values));
    }
  }

  #noteDecoding(seen: Seen, topic: string, batchName: string): void {
    const read = seen.filter((values, index) => values && this.#inputs[index]!.readsContents);
    const faults = read.flatMap((values) => values!.undecoded ?? []);
    if (read.length > 0 && faults.length === 0) this.#registryNeed.noteDecoded();
    for (const { reason, cause } of faults) {
      if (reason === 'schema') this.#schemas.noteUnknown(batchName, cause);
      else if (asksForRegistry(cause)) this.#registryNeed.noteFramed();
      else continue;
      const message = 'the monitors lack the schema of a record';
      this.#context.log.write('warn', { topic, cause }, message, `no schema ${topic}`);
    }
  }
}

/** Monitors that only count a topic's records, or find owners in a header, need no schema. */
function needsContents({ spec }: GatekeeperRule, { fields }: Feed): boolean {
  if (fields.length > 0 || spec.when !== undefined) return true;
  const { key, keys, expression } = spec.owner ?? {};
  const isOwnerInside = (key ?? keys ?? expression) !== undefined;
  return isOwnerInside && spec.monitors!.some(({ per }) => per === 'owner');
}

function withoutContents(record: RecordCursor): RecordView {
  const { bytes, timestamp } = record;
  const nothing = { keyStart: 0, keyLength: -1, valueStart: 0, valueLength: -1 };
  return { bytes, ...nothing, timestamp, headers: () => record.headers() };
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
