/** The compacted topic in which `replay` notes each record that it has sent back. */
import { z } from 'zod';

export const REPLAY_JOURNAL_VERSION = 1;

export function replayJournalTopic(prefix: string): {
  name: string;
  partitions: number;
  config: Record<string, string>;
} {
  return { name: `${prefix}.replays`, partitions: 1, config: { 'cleanup.policy': 'compact' } };
}

/** An entry's key is the topic that the record was read from, a slash, and the record's id. */
export const replayJournalEntry = z.looseObject({
  /** The source topic's id. A topic that is created again can hold a new record with an old id. */
  topicId: z.string().optional(),
  /** For a refused record, a hash of its key and value. */
  content: z.string().optional(),
});
