/** Reads the newest records of every partition, since they show best what producers send today. */
import { offsetsOfTopic, withRetries, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { explainRefusal, fairShares, patiently, selectRanges } from '../source/topic-ranges.ts';
import type { OffsetRange, TopicSelection } from '../source/topic-ranges.ts';
import { openTopic, type TopicSource } from '../source/topic-source.ts';
import { MAX_SAMPLE_RECORDS } from './sample.ts';

const WIDENING = 8;
const TAILS_AT_ONCE = 16;

/** Reads some side by side, since each may have to wait for an open transaction. */
async function* inTurns<T>(queue: AsyncGenerator<T>[]): AsyncGenerator<T> {
  while (queue.length > 0) {
    const turn = queue.splice(0, TAILS_AT_ONCE);
    const results = await Promise.all(turn.map((reader) => reader.next()));
    for (const [index, result] of results.entries()) {
      if (result.done) continue;
      yield result.value;
      queue.unshift(turn[index]!);
    }
  }
}

/** Each range ends before its first record from `until` on. */
async function rangesOf(kafka: KafkaClient, selection: TopicSelection): Promise<OffsetRange[]> {
  const { led, ranges } = await selectRanges(kafka, selection);
  const { until } = selection;
  if (until === undefined) return ranges;
  const ends = await withRetries(patiently(undefined), () =>
    offsetsOfTopic(kafka, led, Math.max(until, 0)),
  );
  return ranges.map((range) => {
    const end = ends[range.partition]!;
    return end < 0 ? range : { ...range, end: Math.max(Math.min(end, range.end), range.position) };
  });
}

export async function openRecent(
  kafka: KafkaClient,
  selection: TopicSelection,
): Promise<TopicSource> {
  const ranges = await rangesOf(kafka, selection).catch((error: unknown) => {
    throw explainRefusal(error, selection.topic);
  });
  const lengths = ranges.map(({ position, end }) => end - position);
  const shares = fairShares(selection.limit ?? MAX_SAMPLE_RECORDS, lengths);
  const total = shares.reduce((sum, share) => sum + share, 0);
  const tails = new Map<number, TopicSource>();
  let done = 0;

  /** The last offsets may hold only markers and aborted records. It then looks further back. */
  async function* readTail(range: OffsetRange, limit: number, signal?: AbortSignal) {
    const { partition, position, end } = range;
    let isFound = false;
    let offset = end;
    for (let width = limit; !isFound && offset > position; width *= WIDENING) {
      offset = Math.max(position, end - width);
      const tail = await openTopic(kafka, { ...selection, partition, offset, limit }, signal);
      tails.set(partition, tail);
      for await (const records of tail.read(signal)) {
        isFound = true;
        done += records.length;
        yield records;
      }
    }
  }

  return {
    name: `topic ${selection.topic}`,
    recordsAsJson: false,
    progress: () => ({ done, total }),
    warnings: () => [...new Set(tails.values().flatMap((tail) => tail.warnings()))],
    read(signal) {
      const due = [...ranges.entries()].filter(([index]) => shares[index]! > 0);
      return inTurns(due.map(([index, range]) => readTail(range, shares[index]!, signal)));
    },
  };
}
