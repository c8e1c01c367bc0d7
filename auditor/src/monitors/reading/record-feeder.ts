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
import { Unchecked, type FieldReader, type RuleSet } from '@kafka-gatekeeper/rules';
import { copyOfLabel, ownerLabel } from '@kafka-gatekeeper/service';
import { isQuarantined, rulesInMark, type MarkedRecord } from '@kafka-gatekeeper/stored';
import { decompress, ErrorCode, RecordCursor, type RecordBatch } from '@kafka-gatekeeper/wire';
import type { QuarantineMarks } from '../../log-reader/quarantine-marks.ts';

const MAX_BATCH_BYTES = 128 << 20;

export interface FeederContext {
  readonly kafka: KafkaClient;
  readonly marks: Pick<QuarantineMarks, 'of'>;
}

export class RecordFeeder {
  readonly #context: FeederContext;
  readonly #monitors: TopicMonitors;
  readonly #inputs: { feed: Feed; reader: FieldReader }[];

  /** A feeder serves the monitors until their rules change. */
  constructor(context: FeederContext, monitors: TopicMonitors, rules: RuleSet) {
    this.#context = context;
    this.#monitors = monitors;
    this.#inputs = monitors.feeds.map((feed) => {
      const isFeeds = ({ metadata }: GatekeeperRule): boolean =>
        qualifiedName(metadata) === feed.rule;
      return { feed, reader: rules.fieldReader(rules.rules.find(isFeeds)!, feed.fields) };
    });
  }

  /** Adds the batch's records that have not been read yet and are not withheld. */
  async add({ topic, topicId }: LedTopic, partition: number, batch: RecordBatch): Promise<void> {
    const bytes = await this.#open(topic, batch);
    const from = this.#monitors.nextOffset(partition);
    const { baseOffset } = batch;
    let isWithheld: ((record: MarkedRecord) => boolean) | undefined;
    for (const cursor = new RecordCursor(batch, bytes); cursor.next();) {
      const offset = baseOffset + cursor.offsetDelta;
      if (offset < from) continue;
      if (isQuarantined(cursor)) {
        // If the quarantine log cannot be read, the next attempt goes on from this record.
        this.#monitors.readTo(partition, offset);
        isWithheld ??= await this.#context.marks.of(topic);
        if (isWithheld({ topicId, partition, offset, rules: () => rulesInMark(cursor) })) continue;
      }
      for (const { feed, reader } of this.#inputs) {
        const values = valuesOf(reader, cursor, topic);
        if (values) feed.add(partition, offset, cursor.timestamp, values);
      }
    }
  }

  /** Reads both records of each pair whose keys have the same hash, to see if the keys are equal. */
  async confirmDuplicates(topic: LedTopic, until: number): Promise<void> {
    const compared: [Candidate, RecordValues?, RecordValues?][] = [];
    for (const candidate of this.#monitors.candidates()) {
      const { reader } = this.#inputs.find(({ feed }) => feed.rule === candidate.rule)!;
      const first = await this.#readBack(topic, candidate.first, reader);
      const second = await this.#readBack(topic, candidate.second, reader);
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
    reader: FieldReader,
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
    for (const cursor = new RecordCursor(batch, await this.#open(topic, batch)); cursor.next();) {
      if (batch.baseOffset + cursor.offsetDelta === offset) return valuesOf(reader, cursor, topic);
    }
    return undefined;
  }

  /** Decompresses a batch, and fetches whatever the rules' decoders need to read it. */
  async #open(topic: string, batch: RecordBatch): Promise<Buffer> {
    const bytes = decompress(batch.compression, batch.payload, MAX_BATCH_BYTES);
    for (const { reader } of this.#inputs) await reader.prepare?.(cursors(batch, bytes), topic)?.();
    return bytes;
  }
}

/** A record may name an owner of any length, and the monitors keep the name. */
function valuesOf(
  reader: FieldReader,
  record: RecordCursor,
  topic: string,
): RecordValues | undefined {
  const read = reader.read(record, topic);
  if (read instanceof Unchecked) throw new Error(read.cause);
  return read && { ...read, owner: copyOfLabel(ownerLabel(read.owner)) };
}

function* cursors(batch: RecordBatch, bytes: Buffer): Generator<RecordCursor> {
  for (const cursor = new RecordCursor(batch, bytes); cursor.next();) yield cursor;
}
