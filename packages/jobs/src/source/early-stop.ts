/**
 * Finds where a read up to a time can stop, so that "that day last month" does not read the month.
 * Producers set timestamps, and Kafka indexes only the largest so far. So it cannot say where the
 * last record before a time is, and the rest of each partition is sampled instead.
 */
import {
  fetchBatches,
  offsetsOfTopic,
  type KafkaClient,
  type LedTopic,
} from '@kafka-gatekeeper/kafka';
import type { OffsetRange } from './topic-ranges.ts';

/** How long after its timestamp a record may arrive, and still be sure to be found. */
export const LATE_MS = 3_600_000;
/** So many more offsets are read in any case, over all partitions. They take a few seconds. */
const MARGIN = 1_000_000;
const SAMPLES = 32;
const SAMPLE_BYTES = 16 << 10;

/** Returns the offset at which each range can end, in the order of `ranges`. */
export async function earlyEnds(
  kafka: KafkaClient,
  led: LedTopic,
  ranges: readonly OffsetRange[],
  until: number,
): Promise<number[]> {
  const { topic, topicId } = led;
  const firstLate = await offsetsOfTopic(kafka, led, until + LATE_MS);
  const stable = await offsetsOfTopic(kafka, led, 'stable');

  /** A batch's header holds the timestamp of its first record, so nothing is decompressed. */
  async function isPast(partition: number, offset: number): Promise<boolean> {
    const { leaderId } = led.partitions[partition]!;
    const options = { topicId, leaderId, uncommitted: true, maxWaitMs: 0, maxBytes: SAMPLE_BYTES };
    const { batches } = await fetchBatches(kafka, { topic, partition }, offset, options);
    return batches.every(({ baseTimestamp }) => baseTimestamp >= until);
  }

  async function endOf({ partition, position, end }: OffsetRange): Promise<number> {
    const open = Math.max(stable[partition]!, position);
    // A transaction that began after the range is not waited for.
    let last = open < end && (await isPast(partition, open)) ? open : end;
    if (firstLate[partition]! < 0) return last;

    const least = Math.max(firstLate[partition]!, position) + Math.ceil(MARGIN / ranges.length);
    const step = Math.ceil((last - least) / SAMPLES);
    while (last > least) {
      const sample = Math.max(last - step, least);
      if (!(await isPast(partition, sample))) break;
      last = sample;
    }
    return last;
  }

  return await Promise.all(ranges.map(endOf));
}
