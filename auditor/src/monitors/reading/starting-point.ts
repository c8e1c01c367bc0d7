/** Chooses where to begin on a topic that is new to the monitors. */
import {
  describeTopics,
  fetchBatches,
  offsetsOfTopic,
  type KafkaClient,
  type LedPartition,
  type LedTopic,
} from '@kafka-gatekeeper/kafka';
import type { Mark } from '@kafka-gatekeeper/monitors';

/** The most records of the past that are read, so that the monitors are soon up to date. */
const MOST_RECORDS = 5_000_000;
/** Takes in the first records of a topic that has only just got them. */
const SHORTEST_SPAN_MS = 1000;

/**
 * Goes back from `now` by up to `lookBackMs`, which gives the monitors a history at once. It goes
 * back only as far as the log is whole, because missing records would look like a quiet time.
 */
export async function startingPoint(
  kafka: KafkaClient,
  topic: LedTopic,
  now: Mark,
  lookBackMs: number,
): Promise<Mark> {
  if (lookBackMs === 0 || (await isCompacted(kafka, topic.topic))) return now;
  const wholeMs = now.time - (await wholeSince(kafka, topic, now));
  let spanMs = Math.max(SHORTEST_SPAN_MS, Math.min(lookBackMs, wholeMs));
  for (; spanMs >= SHORTEST_SPAN_MS; spanMs = Math.floor(spanMs * 0.75)) {
    const time = now.time - spanMs;
    const found = await offsetsOfTopic(kafka, topic, time);
    const offsets = now.offsets.map((end, at) =>
      found[at]! < 0 ? end : Math.min(found[at]!, end),
    );
    const records = offsets.reduce((sum, offset, at) => sum + now.offsets[at]! - offset, 0);
    if (records <= MOST_RECORDS) return { time, offsets };
  }
  return now;
}

/** False if the auditor lacks the DescribeConfigs ACL, which it does not otherwise need. */
async function isCompacted(kafka: KafkaClient, topic: string): Promise<boolean> {
  const settings = (await describeTopics(kafka, [topic])).get(topic)!;
  return 'compacted' in settings && settings.compacted;
}

/**
 * The time before which retention may have deleted records. A partition that starts at offset 0 has
 * lost none. Its first record proves nothing, since records with older timestamps may follow.
 */
async function wholeSince(kafka: KafkaClient, topic: LedTopic, now: Mark): Promise<number> {
  const starts = await offsetsOfTopic(kafka, topic, 'earliest');
  const filled = topic.partitions.filter(
    ({ partition }) => starts[partition]! < (now.offsets[partition] ?? 0),
  );
  let since = filled.length > 0 ? 0 : now.time;
  for (const each of filled) {
    const start = starts[each.partition]!;
    if (start > 0) since = Math.max(since, (await timeAt(kafka, each, start)) ?? now.time);
  }
  return since;
}

async function timeAt(
  kafka: KafkaClient,
  partition: LedPartition,
  offset: number,
): Promise<number | undefined> {
  const options = { leaderId: partition.leaderId, uncommitted: true, maxBytes: 1, maxWaitMs: 0 };
  const [batch] = (await fetchBatches(kafka, partition, offset, options)).batches;
  if (!batch || batch.maxTimestamp < 0) return undefined;
  // The first timestamp says nothing if its record has been deleted.
  const isWhole = batch.baseOffset === offset && batch.baseTimestamp > 0;
  return isWhole ? Math.min(batch.baseTimestamp, batch.maxTimestamp) : batch.maxTimestamp;
}
