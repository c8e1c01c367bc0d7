/**
 * The stored form of the daily history. Partitions are spread over a fixed number of buckets, and
 * one record holds one day of one bucket.
 */
import { promisify } from 'node:util';
import { crc32, gunzip, gzip } from 'node:zlib';
import { z } from 'zod';
import type { TopicSpec } from '@kafka-gatekeeper/audit';
import { dayCategory, finding, rangeAcknowledgement } from '@kafka-gatekeeper/ledger/view';

export const DAY_VERSION = 1;
// Changing `BUCKETS` or `PARTITIONS_TOGETHER` changes the stored format, because a partition's days
// are found by its bucket.
const BUCKETS = 32;
const PARTITIONS_TOGETHER = 256;
export const ALL_BUCKETS = Array.from({ length: BUCKETS }, (_, bucket) => bucket);
/** One more bucket holds the findings and acknowledgements that changed on each day. */
export const FINDINGS_BUCKET = BUCKETS;

export function daysTopic(prefix: string): TopicSpec {
  return {
    name: `${prefix}.audit-days`,
    partitions: 1,
    config: {
      'cleanup.policy': 'compact,delete',
      // Thirteen months have up to 397 days.
      'retention.ms': String(400 * 86_400_000),
      'retention.bytes': '-1',
      // Today's records are written again and again, and only closed segments are compacted.
      'segment.bytes': String(32 << 20),
      'segment.ms': '3600000',
      'min.cleanable.dirty.ratio': '0.1',
      'max.message.bytes': String(16 << 20),
    },
  };
}

const groupDay = z.object({
  group: z.string(),
  required: z.boolean(),
  /** The group is not expected to read below this offset. */
  start: z.int().default(0),
  /** The group's committed offset, as last seen on that day. */
  committed: z.int().nullable(),
  withheld: z.int(),
  /** The running total from which each day's `withheld` is worked out. */
  withheldInAll: z.int(),
  /**
   * Each range's begin, end and category. Ranges are stored in place of counts, so that one range
   * can be corrected after the ledger has dropped the others.
   */
  ranges: z.array(z.tuple([z.int(), z.int(), dayCategory])),
});

/** What a range of offsets holds. The offsets that are left are markers and aborted records. */
const recordCount = z.object({
  begin: z.int(),
  end: z.int(),
  /** Committed records, including the quarantined and the copies that `replay` wrote. */
  records: z.int(),
  quarantined: z.int(),
  copies: z.int(),
  /** Offsets that retention or compaction had removed before they were counted. */
  gone: z.int(),
});

const partitionDay = z.object({
  topic: z.string(),
  topicId: z.string(),
  partition: z.int(),
  policy: z.string(),
  owner: z.string(),
  begin: z.int(),
  end: z.int(),
  first: z.literal(true).optional(),
  /** On a first day, where the day's own offsets begin. Those below are of earlier days. */
  firstOwn: z.int().optional(),
  /** The day's own offsets, in order and with no gap, as far as they have been counted. */
  counts: z.array(recordCount).default([]),
  /** The last day on which the partition was audited. */
  audited: z.string(),
  groups: z.array(groupDay),
});

const storedDay = z.object({
  version: z.literal(DAY_VERSION),
  partitions: z.array(partitionDay),
  findings: z.array(finding).optional(),
  acknowledgedRanges: z.array(rangeAcknowledgement).optional(),
});

export type DayRecord = Omit<z.infer<typeof storedDay>, 'version'>;
export type RecordCount = z.infer<typeof recordCount>;
export type GroupDay = z.infer<typeof groupDay>;
export type PartitionDay = z.infer<typeof partitionDay>;

/**
 * The bucket that holds a partition's days. A topic with many partitions spills into the following
 * buckets, so that no record gets too large.
 */
export function bucketOf(topic: string, partition: number): number {
  return (crc32(topic) + Math.floor(partition / PARTITIONS_TOGETHER)) % BUCKETS;
}

/** All buckets, in the order in which the topic's partitions fill them. */
export function bucketsOf(topic: string): number[] {
  return ALL_BUCKETS.map((step) => bucketOf(topic, step * PARTITIONS_TOGETHER));
}

/**
 * Identifies a partition. The topic id tells a re-created topic from the deleted one of that name.
 */
export function identityOf(of: { topic: string; topicId: string; partition: number }): string {
  return `${of.topic} ${of.topicId} ${of.partition}`;
}

export function dayKey(day: string, bucket: number): Buffer {
  return Buffer.from(`${day}/${bucket}`);
}

export function parseDayKey(key: Buffer | null): { day: string; bucket: number } | undefined {
  const [, day, bucket] = /^(\d{4}-\d\d-\d\d)\/(\d+)$/.exec(String(key)) ?? [];
  return day === undefined ? undefined : { day, bucket: Number(bucket) };
}

export function encodeDay(record: DayRecord): Promise<Buffer> {
  return promisify(gzip)(JSON.stringify({ version: DAY_VERSION, ...record }));
}

export type Decoded = DayRecord | { newerVersion: number } | { damaged: true };

/** Compiled at first use. A report for 13 months parses hundreds of megabytes. */
let compiled: typeof storedDay | undefined;

export async function decodeDay(value: Buffer): Promise<Decoded> {
  const json = await promisify(gunzip)(value)
    .then((text): unknown => JSON.parse(text.toString()))
    .catch(() => undefined);
  const { data } = (compiled ??= z.compile(storedDay)).safeParse(json);
  if (data) {
    const { version: _, ...record } = data;
    return record;
  }
  const { version } = Object(json) as { version?: unknown };
  if (typeof version === 'number' && version > DAY_VERSION) return { newerVersion: version };
  return { damaged: true };
}
