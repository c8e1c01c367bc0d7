/**
 * The quarantine log: a compacted topic that outlives rules and proxies. It says from which offsets
 * each topic's marks count, and which rules each running proxy enforces.
 */
import { z } from 'zod';
import { ACTIONS } from '@kafka-gatekeeper/crds';

export const QUARANTINE_VERSION = 1;
/** Starts the key of a `QuarantineEntry`. The topic's name follows. */
export const ENTRY_KEY = 'topic/';
/** Starts the key of a `ProxyRules`. A random id follows. */
export const PROXY_KEY = 'proxy/';

export function quarantineTopic(prefix: string): {
  name: string;
  partitions: number;
  config: Record<string, string>;
} {
  // Compaction leaves the newest segment alone, so that one is closed every six hours.
  const config = { 'cleanup.policy': 'compact', 'segment.ms': '21600000' };
  return { name: `${prefix}.quarantine`, partitions: 1, config };
}

export const quarantineEntry = z.object({
  version: z.literal(QUARANTINE_VERSION),
  topicId: z.string(),
  /** By partition, the first offset at which a mark counts. A partition past the list starts at 0. */
  from: z.array(z.int()),
  /** Rules that may have marked records before there was an entry. Their marks count at any offset. */
  earlierRules: z.array(z.string()),
  /** Whoever shows this to a proxy is served the withheld records too, as `replay` must be. */
  replayKey: z.string(),
  /** When `release` ended the withholding. */
  releasedAt: z.number().optional(),
});

export const proxyRules = z.object({
  version: z.literal(QUARANTINE_VERSION),
  host: z.string(),
  /** Those with any action but Observe. */
  rules: z.array(
    z.object({
      name: z.string(),
      action: z.enum(ACTIONS),
      topics: z.array(z.string()),
      /** Equal for two rules that stop the same records. */
      digest: z.string(),
    }),
  ),
});

export type QuarantineEntry = z.infer<typeof quarantineEntry>;
export type ProxyRules = z.infer<typeof proxyRules>;

/** Throws at an entry that is damaged or of a newer version. Guessing would release or hide records. */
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
  /** The rules that its mark names. */
  rules(): readonly string[];
}

/** False for a mark that the gateway did not put there, such as one that a mirror copied in. */
export function markCounts(entry: QuarantineEntry, record: MarkedRecord): boolean {
  if (entry.releasedAt !== undefined) return false;
  // A topic that is deleted and made again starts at offset 0, under the same quarantine.
  if (record.topicId !== undefined && record.topicId !== entry.topicId) return true;
  if (record.offset >= (entry.from[record.partition] ?? 0)) return true;
  return record.rules().some((rule) => entry.earlierRules.includes(rule));
}
