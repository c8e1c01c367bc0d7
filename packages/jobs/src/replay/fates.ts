/** Reads what became of the letters, from the journal that `replay` and `discard` write. */
import { readTable, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { decodeReplayEntry, replayJournalTopic, type ReplayEntry } from '@kafka-gatekeeper/stored';

/** The committed entries, by the id of the original record. Empty if there is no journal yet. */
export async function readFates(
  kafka: KafkaClient,
  topicPrefix: string,
): Promise<Map<string, ReplayEntry>> {
  const fates = new Map<string, ReplayEntry>();
  for (const [key, value] of await readTable(kafka, replayJournalTopic(topicPrefix).name)) {
    const entry = decodeReplayEntry(key, value);
    // Only a topic that was deleted and made again gives one id two entries.
    const known = fates.get(entry.id);
    if ((known?.time ?? 0) <= (entry.time ?? 0)) fates.set(entry.id, entry);
  }
  return fates;
}
