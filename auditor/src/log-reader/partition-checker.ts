/** Answers the ledger's questions from the records of one partition. */
import { addSummaries, digestRecords, HashedBatch, type Fact } from '@kafka-gatekeeper/audit';
import { isQuarantined, rulesInMark, type MarkedRecord } from '@kafka-gatekeeper/stored';
import type { Range } from '@kafka-gatekeeper/ledger';
import { splitFetched, type FetchedBatches } from '@kafka-gatekeeper/kafka';
import { decompress, RecordCursor, WireError, type RecordBatch } from '@kafka-gatekeeper/wire';
import type { Cluster, FetchPurpose, Surveyed } from './cluster.ts';

export const MAX_BATCH_BYTES = 128 << 20;
/**
 * The most bytes that are read for one question. The answer then covers only the start of the
 * range, so that one large range cannot hold up the log reader.
 */
const MAX_ANSWER_BYTES = 256 << 20;

export class PartitionChecker {
  bytesRead = 0;
  readonly #cluster: Cluster;
  readonly #seen: Surveyed;
  /** The last fetch. Questions come in offset order, so it often holds the next answer too. */
  #last: (FetchedBatches & { purpose: FetchPurpose; from: number }) | undefined;

  constructor(cluster: Cluster, seen: Surveyed) {
    this.#cluster = cluster;
    this.#seen = seen;
  }

  /** Looks for the first record in the range that a read_committed consumer would be given. */
  async probe({ begin, end }: Range): Promise<Fact<'probe'> | undefined> {
    const answer = (offset_end: number, found: boolean): Fact<'probe'> => {
      return { kind: 'probe', ...this.#reportFields(), offset_begin: begin, offset_end, found };
    };
    let reached = begin;
    for await (const batch of this.#batches(begin, end, 'probe')) {
      const isHidden = batch.isControl || this.#last!.aborted.has(batch);
      const deliverable = isHidden ? undefined : await this.#firstDeliverable(batch, begin);
      if (deliverable !== undefined) return answer(deliverable, true);
      reached = batch.lastOffset + 1;
    }
    return reached > begin ? answer(reached, false) : undefined;
  }

  /** Counts and hashes the records between each pair of neighbouring offsets in `cuts`. */
  async hash(cuts: readonly number[]): Promise<Fact<'interval'> | undefined> {
    const parts = cuts.slice(1).map((end, index) => {
      return { begin: cuts[index]!, end, count: 0, summary: 0, markers: 0 };
    });
    let firstOpen = 0;
    let reached = cuts[0]!;
    for await (const batch of this.#batches(cuts[0]!, cuts.at(-1)!, 'hash')) {
      const hashed = batch.isControl ? undefined : hashBatch(batch);
      reached = batch.lastOffset + 1;
      while (firstOpen < parts.length && parts[firstOpen]!.end <= batch.baseOffset) firstOpen++;
      for (let at = firstOpen; at < parts.length && parts[at]!.begin < reached; at++) {
        const part = parts[at]!;
        if (!hashed) {
          part.markers++;
          continue;
        }
        const from = hashed.countBelow(part.begin);
        const to = hashed.countBelow(part.end);
        part.count += to - from;
        part.summary = addSummaries(part.summary, hashed.summary(from, to));
      }
    }
    const whole = parts.filter(({ end }) => end <= reached);
    if (whole.length === 0) return undefined;
    return {
      kind: 'interval',
      tier: 'broker',
      client: 'log-reader',
      ...this.#reportFields(),
      offset_begin: cuts[0]!,
      offset_end: cuts[whole.length]!,
      count: whole.reduce((sum, part) => sum + part.count, 0),
      summary: whole.reduce((sum, part) => addSummaries(sum, part.summary), 0),
      parts: whole.map((part) => [part.end - part.begin, part.count, part.summary, part.markers]),
    };
  }

  /** The offset of the batch's first record, from `from` on, that the gateway does not withhold. */
  async #firstDeliverable(batch: RecordBatch, from: number): Promise<number | undefined> {
    const { topic, topicId, partition } = this.#seen;
    let isWithheld: ((record: MarkedRecord) => boolean) | undefined;
    for (const cursor = new RecordCursor(batch, decompressed(batch)); cursor.next();) {
      const offset = batch.baseOffset + cursor.offsetDelta;
      if (offset < from) continue;
      if (!isQuarantined(cursor)) return offset;
      isWithheld ??= await this.#cluster.withheldIn(topic);
      if (!isWithheld({ topicId, partition, offset, rules: () => rulesInMark(cursor) }))
        return offset;
    }
    return undefined;
  }

  #reportFields(): { topic: string; topic_id: string; partition: number; leader_epoch: number } {
    const { topic, topicId, partition, bounds } = this.#seen;
    return { topic, topic_id: topicId, partition, leader_epoch: bounds!.leader_epoch };
  }

  async *#batches(begin: number, end: number, purpose: FetchPurpose): AsyncGenerator<RecordBatch> {
    const limit = this.bytesRead + MAX_ANSWER_BYTES;
    for (let offset = begin; offset < end && this.bytesRead < limit;) {
      const reaches = ({ lastOffset }: RecordBatch): boolean => lastOffset >= offset;
      const last = this.#last;
      if (last?.purpose !== purpose || last.from > offset || !last.batches.some(reaches)) {
        const fetched = await this.#cluster.fetch(this.#seen, offset, purpose);
        this.bytesRead += fetched.records.length;
        this.#last = { purpose, from: offset, ...splitFetched(this.#seen, fetched) };
      }
      const ahead = this.#last!.batches.filter(reaches);
      if (ahead.length === 0) return;
      for (const batch of ahead) {
        yield batch;
        offset = batch.lastOffset + 1;
        if (offset >= end) return;
      }
    }
  }
}

function decompressed(batch: RecordBatch): Buffer {
  return decompress(batch.compression, batch.payload, MAX_BATCH_BYTES);
}

function hashBatch(batch: RecordBatch): HashedBatch {
  const digests = digestRecords(decompressed(batch), batch.count);
  if (!digests) throw new WireError(`the batch at ${batch.baseOffset} is not well-formed`);
  return new HashedBatch(digests, batch.baseOffset);
}
