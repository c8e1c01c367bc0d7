/**
 * The quarantine log is a compacted topic that outlives rules and proxies. A proxy marks a bad
 * record as it is produced, and withholds marked records from consumers. The log says from which
 * offsets each topic's marks are acted on, and which rules each running proxy enforces.
 */
import { z } from 'zod';
import type { TopicSpec } from '@kafka-gatekeeper/audit';
import { ACTIONS } from '@kafka-gatekeeper/crds';

export const QUARANTINE_VERSION = 1;
/** The key of a `QuarantineEntry` is this prefix and the topic's name. */
export const ENTRY_KEY = 'topic/';
/** The key of a `ProxyRules` record is this prefix and a random id. */
export const PROXY_KEY = 'proxy/';

export function quarantineTopic(prefix: string): TopicSpec {
  // Kafka compacts only closed segments, so a segment is closed every six hours.
  const config = { 'cleanup.policy': 'compact', 'segment.ms': '21600000' };
  return { name: `${prefix}.quarantine`, partitions: 1, config };
}

export const quarantineEntry = z.object({
  version: z.literal(QUARANTINE_VERSION),
  topicId: z.string(),
  /** By partition, the first offset from which marked records are withheld. 0 if not listed. */
  from: z.array(z.int()),
  /**
   * Rules that may have marked records before this entry existed. Their marks apply at any offset.
   */
  earlierRules: z.array(z.string()),
  /**
   * A client that presents this key to a proxy is served withheld records too. `replay` does so.
   */
  replayKey: z.string(),
  /** When `release` ended the withholding. */
  releasedAt: z.number().optional(),
  /**
   * By partition, the ranges `[begin, end)` whose marked records had been replayed or discarded at
   * a release, in order. These stay withheld for good.
   */
  settled: z.array(z.array(z.tuple([z.int(), z.int()]))).optional(),
});

export const proxyRules = z.object({
  version: z.literal(QUARANTINE_VERSION),
  host: z.string(),
  /** The rules that have any action but Observe, or have a check that does. */
  rules: z.array(
    z.object({
      name: z.string(),
      /** Quarantine if any of its checks quarantines, and otherwise its strictest action. */
      action: z.enum(ACTIONS),
      topics: z.array(z.string()),
      /** Equal for two rules that stop the same records. */
      digest: z.string(),
    }),
  ),
});

export type QuarantineEntry = z.infer<typeof quarantineEntry>;
export type ProxyRules = z.infer<typeof proxyRules>;

/** Throws if the entry is damaged or has a newer version. A guess could release or hide records. */
export function parseQuarantineEntry(topic: string, value: string): QuarantineEntry {
  try {
    return quarantineEntry.parse(JSON.parse(value));
  } catch {
    throw new Error(`the quarantine log's entry for ${topic} is damaged, or from a newer version`);
  }
}

export interface MarkedRecord {
  /** Undefined where the caller does not know it. */
  readonly topicId?: string;
  readonly partition: number;
  readonly offset: number;
  /** The rules that the record's mark names. */
  rules(): readonly string[];
}

/** A binary search, because a proxy asks for each marked record that it fetches. */
function isSettled({ settled, topicId }: QuarantineEntry, record: MarkedRecord): boolean {
  if ((record.topicId ?? topicId) !== topicId) return false;
  const ranges = settled?.[record.partition] ?? [];
  let low = 0;
  let high = ranges.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    const [begin, end] = ranges[middle]!;
    if (record.offset < begin) high = middle;
    else if (record.offset >= end) low = middle + 1;
    else return true;
  }
  return false;
}

/**
 * Whether a marked record is withheld. Unless it is settled, it is not after a release, nor if it is
 * older than the entry and marked by none of `earlierRules`, as when a mirror copied the mark in.
 */
export function markCounts(entry: QuarantineEntry, record: MarkedRecord): boolean {
  if (isSettled(entry, record)) return true;
  if (entry.releasedAt !== undefined) return false;
  // A topic that was deleted and created again stays quarantined, from its offset 0.
  if (record.topicId !== undefined && record.topicId !== entry.topicId) return true;
  if (record.offset >= (entry.from[record.partition] ?? 0)) return true;
  return record.rules().some((rule) => entry.earlierRules.includes(rule));
}
