/** Reads the newest records of every partition, since they show best what producers send today. */
import { offsetsOfTopic, withRetries, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { explainRefusal, fairShares, patiently, selectRanges } from '../source/topic-ranges.ts';
import type { OffsetRange, TopicSelection } from '../source/topic-ranges.ts';
import { openTopic, type TopicSource } from '../source/topic-source.ts';
import { MAX_SAMPLE_RECORDS } from './sample.ts';

const WIDENING = 8;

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
    const doneBefore = done;
    let offset = end;
    for (let width = limit; done === doneBefore && offset > position; width *= WIDENING) {
      offset = Math.max(position, end - width);
      const tail = await openTopic(kafka, { ...selection, partition, offset, limit }, signal);
      tails.set(partition, tail);
      for await (const records of tail.read(signal)) {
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
    async *read(signal) {
      for (const [index, range] of ranges.entries()) {
        if (shares[index]! > 0) yield* readTail(range, shares[index]!, signal);
      }
    },
  };
}
