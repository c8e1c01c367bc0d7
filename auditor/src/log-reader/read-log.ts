/** Answers the ledger's questions from the records of one partition. */
import { addSummaries, digestRecords, HashedBatch, type Fact } from '@kafka-gatekeeper/audit';
import type { MarkedRecord } from '@kafka-gatekeeper/stored';
import type { Range } from '@kafka-gatekeeper/ledger';
import { abortedBatches } from '@kafka-gatekeeper/kafka';
import {
  decompress,
  isQuarantined,
  RecordCursor,
  rulesInMark,
  splitBatches,
  WireError,
  type RecordBatch,
} from '@kafka-gatekeeper/wire';
import type { Cluster, Surveyed } from './cluster.ts';

const MAX_BATCH_BYTES = 128 << 20;
/** One question gets a partial answer past this, so that a round always ends. */
const MAX_ANSWER_BYTES = 256 << 20;

export class LogPartition {
  bytesRead = 0;
  readonly #cluster: Cluster;
  readonly #seen: Surveyed;
  /** Questions come in order, so the last response often holds the next answer too. */
  #last:
    | { purpose: string; from: number; batches: RecordBatch[]; aborted: Set<RecordBatch> }
    | undefined;

  constructor(cluster: Cluster, seen: Surveyed) {
    this.#cluster = cluster;
    this.#seen = seen;
  }

  async probe({ begin, end }: Range): Promise<Fact<'probe'> | undefined> {
    const answer = (offset_end: number, found: boolean): Fact<'probe'> => {
      return { kind: 'probe', ...this.#about(), offset_begin: begin, offset_end, found };
    };
    let reached = begin;
    for await (const batch of this.#batches(begin, end, 'probe')) {
      const owed =
        batch.isControl || this.#last!.aborted.has(batch)
          ? undefined
          : await this.#firstOwed(batch, begin);
      if (owed !== undefined) return answer(owed, true);
      reached = batch.lastOffset + 1;
    }
    return reached > begin ? answer(reached, false) : undefined;
  }

  async hash(cuts: readonly number[]): Promise<Fact<'interval'> | undefined> {
    const parts = cuts.slice(1).map((end, index) => [end - cuts[index]!, 0, 0, 0]);
    let [index, reached] = [0, cuts[0]!];
    for await (const batch of this.#batches(cuts[0]!, cuts.at(-1)!, 'hash')) {
      const hashed = batch.isControl ? undefined : hashBatch(batch);
      reached = batch.lastOffset + 1;
      while (index < parts.length && cuts[index + 1]! <= batch.baseOffset) index++;
      for (let at = index; at < parts.length && cuts[at]! < reached; at++) {
        const part = parts[at]!;
        if (!hashed) {
          part[3]!++;
          continue;
        }
        const [from, to] = [hashed.countBelow(cuts[at]!), hashed.countBelow(cuts[at + 1]!)];
        part[1]! += to - from;
        part[2] = addSummaries(part[2]!, hashed.summary(from, to));
      }
    }
    const whole = parts.filter((_, at) => cuts[at + 1]! <= reached);
    if (whole.length === 0) return undefined;
    return {
      kind: 'interval',
      tier: 'broker',
      client: 'log-reader',
      ...this.#about(),
      offset_begin: cuts[0]!,
      offset_end: cuts[whole.length]!,
      count: whole.reduce((sum, part) => sum + part[1]!, 0),
      summary: whole.reduce((sum, part) => addSummaries(sum, part[2]!), 0),
      parts: whole,
    };
  }

  async #firstOwed(batch: RecordBatch, from: number): Promise<number | undefined> {
    const { topic, topicId, partition } = this.#seen;
    let isWithheld: ((record: MarkedRecord) => boolean) | undefined;
    for (const cursor = new RecordCursor(batch, open(batch)); cursor.next();) {
      const offset = batch.baseOffset + cursor.offsetDelta;
      if (offset < from) continue;
      if (!isQuarantined(cursor)) return offset;
      isWithheld ??= await this.#cluster.withheldIn(topic);
      if (!isWithheld({ topicId, partition, offset, rules: () => rulesInMark(cursor) }))
        return offset;
    }
    return undefined;
  }

  #about(): { topic: string; topic_id: string; partition: number; leader_epoch: number } {
    const { topic, topicId, partition, bounds } = this.#seen;
    return { topic, topic_id: topicId, partition, leader_epoch: bounds!.leader_epoch };
  }

  async *#batches(
    begin: number,
    end: number,
    purpose: 'hash' | 'probe',
  ): AsyncGenerator<RecordBatch> {
    const limit = this.bytesRead + MAX_ANSWER_BYTES;
    for (let offset = begin; offset < end && this.bytesRead < limit;) {
      const reaches = ({ lastOffset }: RecordBatch): boolean => lastOffset >= offset;
      const last = this.#last;
      if (last?.purpose !== purpose || last.from > offset || !last.batches.some(reaches)) {
        const fetched = await this.#cluster.fetch(this.#seen, offset, purpose);
        this.bytesRead += fetched.records.length;
        const { batches } = splitBatches(fetched.records);
        if (batches.some(({ magic }) => magic !== 2))
          throw new WireError('the log holds old messages');
        this.#last = {
          purpose,
          from: offset,
          batches,
          aborted: abortedBatches(batches, fetched.aborted),
        };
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

function open(batch: RecordBatch): Buffer {
  return decompress(batch.compression, batch.payload, MAX_BATCH_BYTES);
}

function hashBatch(batch: RecordBatch): HashedBatch {
  const digests = digestRecords(open(batch), batch.count);
  if (!digests) throw new WireError(`the batch at ${batch.baseOffset} is not well-formed`);
  return new HashedBatch(digests, batch.baseOffset);
}
