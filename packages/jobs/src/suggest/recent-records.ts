/** Reads the newest records of every partition, since they show best what producers send today. */
import { offsetOf, partitionRanges } from '@kafka-gatekeeper/kafka';
import type { KafkaClient, PartitionRange } from '@kafka-gatekeeper/kafka';
import type { Source } from '../source/source.ts';
import { openTopic, type TopicRecord, type TopicSelection } from '../source/topic-source.ts';
import { MAX_SAMPLE_RECORDS } from './sample.ts';

const WIDENING = 8;

/** Divides a limit evenly. What a short partition cannot use goes to the longer ones. */
export function evenShares(lengths: readonly number[], limit: number): number[] {
  const shares = lengths.map(() => 0);
  const shortestFirst = [...lengths.entries()].toSorted(([, a], [, b]) => a - b);
  let left = limit;
  for (const [rank, [index, length]] of shortestFirst.entries()) {
    shares[index] = Math.min(length, Math.floor(left / (lengths.length - rank)));
    left -= shares[index];
  }
  return shares;
}

async function within(
  kafka: KafkaClient,
  range: PartitionRange,
  { since, until }: TopicSelection,
): Promise<PartitionRange> {
  async function firstFrom(time: number): Promise<number> {
    const offset = await offsetOf(kafka, range, time);
    return offset < 0 ? range.end : Math.min(offset, range.end);
  }
  const begin = since === undefined ? range.begin : await firstFrom(since);
  const end = until === undefined ? range.end : await firstFrom(until);
  return { ...range, begin, end: Math.max(begin, end) };
}

export async function openRecent(
  kafka: KafkaClient,
  selection: TopicSelection,
): Promise<Source<TopicRecord>> {
  const whole = await partitionRanges(kafka, selection.topic);
  const ranges = await Promise.all(whole.map((range) => within(kafka, range, selection)));
  const lengths = ranges.map(({ begin, end }) => end - begin);
  const shares = evenShares(lengths, selection.limit ?? MAX_SAMPLE_RECORDS);
  const total = shares.reduce((sum, share) => sum + share, 0);
  let done = 0;

  /** The last offsets may hold only markers and aborted records. It then looks further back. */
  async function* readTail(range: PartitionRange, limit: number, signal?: AbortSignal) {
    let offset = range.end;
    let found = 0;
    for (let width = limit; found === 0 && offset > range.begin; width *= WIDENING) {
      offset = Math.max(range.begin, range.end - width);
      const tail = await openTopic(kafka, {
        ...selection,
        partition: range.partition,
        offset,
        limit,
      });
      for await (const records of tail.read(signal)) {
        found += records.length;
        done += records.length;
        yield records;
        // Past `until` the batches come empty, and there may be many.
        if (records.length === 0 && offset + tail.progress().done > range.end && found > 0) break;
      }
    }
  }

  return {
    name: `topic ${selection.topic}`,
    recordsAsJson: false,
    progress: () => ({ done, total }),
    async *read(signal) {
      for (const [index, range] of ranges.entries()) {
        if (shares[index]! > 0) yield* readTail(range, shares[index]!, signal);
      }
    },
  };
}
