/** The replay journal never expires, so it tells the fate of a quarantined record at any age. */
import { findTopic, partitionRanges, readRanges, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { decodeReplayEntry, type ReplayEntry } from '@kafka-gatekeeper/stored';

export async function* readJournal(kafka: KafkaClient, topic: string): AsyncGenerator<ReplayEntry> {
  if (!(await findTopic(kafka, topic))) return;
  for await (const records of readRanges(kafka, await partitionRanges(kafka, topic))) {
    for (const { key, value } of records) {
      if (value !== null) yield decodeReplayEntry(String(key), value.toString());
    }
  }
}
