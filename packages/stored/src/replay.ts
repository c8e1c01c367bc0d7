/** What `replay` writes: a header on each record that it sends back, and an entry in its journal. */
import { z } from 'zod';
import type { TopicSpec } from '@kafka-gatekeeper/audit';
import type { NewRecord } from '@kafka-gatekeeper/wire';

/** The header's value is the id of the original record, as plain text. */
export const REPLAY_HEADER = 'kafka-gatekeeper-replay';
export const REPLAY_JOURNAL_VERSION = 1;

export function replayJournalTopic(prefix: string): TopicSpec {
  return { name: `${prefix}.replays`, partitions: 1, config: { 'cleanup.policy': 'compact' } };
}

/**
 * An entry's value. Its version is not checked, since any entry means that the record was replayed.
 */
const replayJournalEntry = z.object({
  /**
   * The source topic's id, since a recreated topic can hold a new record with an old record's id.
   */
  topicId: z.string().optional(),
  /** For a refused record, a hash of its key and value. */
  content: z.string().optional(),
});

export type ReplayEntry = z.infer<typeof replayJournalEntry> & { readonly id: string };

/** The key is the topic that the record was read from, a slash, and the record's id. */
export function encodeReplayEntry(
  foundIn: string,
  { id, topicId, content }: ReplayEntry,
): NewRecord {
  const entry = { version: REPLAY_JOURNAL_VERSION, time: Date.now(), topicId, content };
  return { key: Buffer.from(`${foundIn}/${id}`), value: Buffer.from(JSON.stringify(entry)) };
}

/** Throws if the entry is damaged, because skipping it would replay its record a second time. */
export function decodeReplayEntry(key: string, value: string): ReplayEntry {
  const id = key.slice(key.indexOf('/') + 1);
  return { id, ...replayJournalEntry.parse(JSON.parse(value)) };
}
