/** What `replay` writes: a header on each record that it sends back, and an entry in its journal. */
import { z } from 'zod';
import type { TopicSpec } from '@kafka-gatekeeper/audit';
import type { NewRecord } from '@kafka-gatekeeper/wire';

/** The header's value is the id of the original record, as plain text. */
export const REPLAY_HEADER = 'kafka-gatekeeper-replay';
/** On a record that was changed before it was replayed. Its value is a `RepairHeader` as JSON. */
export const REPAIR_HEADER = 'kafka-gatekeeper-repair';
export const REPLAY_JOURNAL_VERSION = 1;

export function replayJournalTopic(prefix: string): TopicSpec {
  return { name: `${prefix}.replays`, partitions: 1, config: { 'cleanup.policy': 'compact' } };
}

/** A letter has at most one of these. A repaired letter was changed, and then replayed. */
export const FATES = ['replayed', 'repaired', 'discarded'] as const;
export type Fate = (typeof FATES)[number];

/**
 * A letter's fate, or else why it needs none: consumers got the record, its transaction was
 * aborted, or the broker never stored it. Any other letter is `waiting`.
 */
export const STANDINGS = ['waiting', ...FATES, 'delivered', 'aborted', 'unconfirmed'] as const;
export type Standing = (typeof STANDINGS)[number];

const originalRecord = z.object({
  topic: z.string(),
  partition: z.int(),
  /** Null if the record was refused, or the broker did not confirm it. */
  offset: z.int().nullable(),
  timestamp: z.number(),
  /** How the gateway treated the record. Only a `withheld` one counts as quarantined. */
  state: z.enum(['delivered', 'withheld', 'refused']),
});

export type OriginalRecord = z.infer<typeof originalRecord>;

export interface RepairHeader extends Pick<OriginalRecord, 'topic' | 'partition' | 'offset'> {
  readonly version: 1;
}

/**
 * An entry's value. Its version is not checked, since any entry means that the letter has a fate.
 * The first release wrote no `fate`, `by`, `reason`, `original` or `copy`.
 */
const replayJournalEntry = z.object({
  /**
   * The source topic's id, since a recreated topic can hold a new record with an old record's id.
   */
  topicId: z.string().optional(),
  /** For a refused record, a hash of its key and value. */
  content: z.string().optional(),
  fate: z.enum(FATES).default('replayed'),
  /** When the fate was decided, in milliseconds since the epoch. */
  time: z.number().optional(),
  /** Who ran the command, in their own words. Kafka does not vouch for it. */
  by: z.string().optional(),
  reason: z.string().optional(),
  original: originalRecord.optional(),
  /** Where the replayed record is, in the original's topic. */
  copy: z.object({ partition: z.int(), offset: z.int() }).optional(),
});

export type ReplayEntry = z.infer<typeof replayJournalEntry> & { readonly id: string };

/** The key is the topic that the record was read from, a slash, and the record's id. */
export function encodeReplayEntry(foundIn: string, { id, ...rest }: ReplayEntry): NewRecord {
  const entry = { version: REPLAY_JOURNAL_VERSION, time: Date.now(), ...rest };
  return { key: Buffer.from(`${foundIn}/${id}`), value: Buffer.from(JSON.stringify(entry)) };
}

/** Throws if the entry is damaged, because skipping it would replay its record a second time. */
export function decodeReplayEntry(key: string, value: string): ReplayEntry {
  const id = key.slice(key.indexOf('/') + 1);
  return { id, ...replayJournalEntry.parse(JSON.parse(value)) };
}
