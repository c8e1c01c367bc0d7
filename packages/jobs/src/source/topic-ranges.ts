/** Turns a choice of topic, times and offsets into the offsets to read in each partition. */
import {
  hasCode,
  leadersOf,
  offsetsOfTopic,
  retryFor,
  withRetries,
  type KafkaClient,
  type LedTopic,
  type RetryPolicy,
} from '@kafka-gatekeeper/kafka';
import { ErrorCode, messageOf } from '@kafka-gatekeeper/wire';
import { earlyEnds } from './early-stop.ts';
import { Unread } from './unread.ts';

const RETRY_FOR_MS = 30_000;

export interface TopicSelection {
  readonly topic: string;
  /** Records with a timestamp from this one on, in milliseconds. */
  readonly since?: number;
  /** Records with a timestamp before this one. */
  readonly until?: number;
  /** Whether to sample, and not read, what lies far past `until`. */
  readonly stopEarly?: boolean;
  readonly partition?: number;
  /** The first offset to read. It needs `partition`. */
  readonly offset?: number;
  /** The most records to read. Each partition gives an equal share, if it has that many. */
  readonly limit?: number;
}

export interface OffsetRange {
  readonly partition: number;
  /** The next offset to read. */
  position: number;
  end: number;
}

/** Waits out a leader election, unless the read is cancelled. */
export function patiently(signal: AbortSignal | undefined): RetryPolicy {
  const policy = retryFor(RETRY_FOR_MS);
  return async (failed) => !signal?.aborted && (await policy(failed));
}

/** Puts Kafka's refusals into words that say what to do. */
export function explainRefusal(error: unknown, topic: string): unknown {
  const explained = (message: string): Error => new Error(message, { cause: error });
  if (hasCode(error, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION))
    return explained(`there is no topic ${topic}`);
  if (hasCode(error, ErrorCode.UNKNOWN_TOPIC_ID))
    return explained(`topic ${topic} was deleted while it was being read`);
  if (hasCode(error, ErrorCode.TOPIC_AUTHORIZATION_FAILED))
    return explained(`Kafka does not let this user read topic ${topic}. Grant it the ACL Read`);
  if (hasCode(error, ErrorCode.LEADER_NOT_AVAILABLE))
    return explained(`a partition has no leader, so it cannot be read (${messageOf(error)})`);
  return error;
}

/** The sentence for a selection in which no record was found. */
export function describeEmpty({ topic, since, until, partition }: TopicSelection): string {
  const words = [`topic ${topic} holds no record`];
  if (partition !== undefined) words.push(`in partition ${partition}`);
  if (since !== undefined) words.push(`from ${new Date(since).toISOString()}`);
  if (since !== undefined && until !== undefined) words.push('and');
  if (until !== undefined) words.push(`before ${new Date(until).toISOString()}`);
  return words.join(' ');
}

export interface SelectedRanges {
  readonly led: LedTopic;
  readonly ranges: OffsetRange[];
  readonly unread: Unread;
}

async function rangesIn(
  kafka: KafkaClient,
  led: LedTopic,
  { partition: only, offset = 0, since, until, stopEarly }: TopicSelection,
): Promise<SelectedRanges> {
  const partitions = led.partitions.filter(({ partition }) => partition === (only ?? partition));
  const chosen = { ...led, partitions };
  const ends = await offsetsOfTopic(kafka, chosen, 'latest');
  const starts = await offsetsOfTopic(kafka, chosen, 'earliest');
  // Kafka gives the first offset whose timestamp is late enough, even if timestamps are out of
  // order, and -1 if there is none. It takes a negative time for another question.
  const begins = since && since > 0 ? await offsetsOfTopic(kafka, chosen, since) : starts;
  const ranges = partitions.map(({ partition }): OffsetRange => {
    const end = ends[partition]!;
    const begin = begins[partition]! < 0 ? end : Math.max(begins[partition]!, offset);
    return { partition, position: Math.min(begin, end), end };
  });

  const unread = new Unread();
  const hasExpired = ({ partition, position }: OffsetRange): boolean =>
    position > 0 && position === starts[partition];
  if (since !== undefined && only === undefined) unread.expired = ranges.filter(hasExpired).length;
  if (stopEarly && until !== undefined) {
    const early = await earlyEnds(kafka, led, ranges, Math.max(until, 0));
    for (const [index, range] of ranges.entries()) {
      unread.sampled += range.end - early[index]!;
      range.end = early[index]!;
    }
  }
  return { led, ranges, unread };
}

/** Each range ends at its partition's present high watermark, unless it stops early. */
export async function selectRanges(
  kafka: KafkaClient,
  selection: TopicSelection,
  signal?: AbortSignal,
): Promise<SelectedRanges> {
  const { topic, partition, offset } = selection;
  if (offset !== undefined && partition === undefined)
    throw new Error('an offset needs a partition');
  // This is not retried, so that a wrong address or topic fails at once.
  const last = (await kafka.metadata([topic])).topics[0]!.partitions.length - 1;
  if (last < 0) await leadersOf(kafka, topic);
  if (partition !== undefined && partition > last)
    throw new Error(`topic ${topic} has no partition ${partition}. Its last is ${last}`);
  return withRetries(patiently(signal), async () => {
    const led = await leadersOf(kafka, topic);
    return await rangesIn(kafka, led, selection);
  });
}

/** Shares out `total` equally. What a small partition cannot use goes to the larger ones. */
export function fairShares(total: number, sizes: readonly number[]): number[] {
  const shares = sizes.map(() => 0);
  const smallestFirst = [...sizes.entries()].toSorted(([, a], [, b]) => a - b);
  let left = total;
  for (const [served, [index, size]] of smallestFirst.entries()) {
    shares[index] = Math.min(size, Math.ceil(left / (sizes.length - served)));
    left -= shares[index];
  }
  return shares;
}
