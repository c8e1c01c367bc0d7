/**
 * Finds the withheld records that have a fate. A release must not show them: a consumer would get a
 * replayed record twice, or one that was discarded.
 */
import { findTopic, KafkaClient, partitionRanges } from '@kafka-gatekeeper/kafka';
import type { ConnectionOptions, PartitionRange } from '@kafka-gatekeeper/kafka';
import { clientIdWithKey, type QuarantineEntry } from '@kafka-gatekeeper/stored';
import { ReplayJournal } from '../replay/journal.ts';
import { producerOfFates } from '../replay/sender.ts';
import { markedPart, withheldRecords } from '../replay/source-log.ts';

/** The ranges must fit into one record of the quarantine log. */
const MAX_RANGES = 20_000;

type OffsetRange = [begin: number, end: number];

interface Scope {
  readonly upstream: ConnectionOptions;
  readonly topicPrefix: string;
  readonly topic: string;
}

interface Withheld {
  readonly id: string;
  readonly unconfirmedId: string;
  readonly offset: number;
}

/** Stops any replay or discard of the topic, so that no fate is added after the journal is read. */
async function loadLastFates(journal: ReplayJournal, scope: Scope): Promise<void> {
  const producer = producerOfFates(scope, scope.topic);
  await producer.connect().finally(() => producer.close());
  await journal.load();
}

async function readWithheld(
  kafka: KafkaClient,
  range: PartitionRange,
  topicId: string,
  entry: QuarantineEntry,
): Promise<Withheld[]> {
  const found: Withheld[] = [];
  for await (const { records } of withheldRecords(kafka, range, topicId, entry)) {
    for (const { id, unconfirmedId, original } of records)
      found.push({ id, unconfirmedId, offset: original.offset! });
  }
  return found;
}

/** A range also spans the records that have no mark, so only a waiting letter ends it. */
function rangesOf(records: readonly Withheld[], settled: ReadonlySet<Withheld>): OffsetRange[] {
  const ranges: OffsetRange[] = [];
  for (const [index, record] of records.entries()) {
    if (!settled.has(record)) continue;
    if (settled.has(records[index - 1]!)) ranges.at(-1)![1] = record.offset + 1;
    else ranges.push([record.offset, record.offset + 1]);
  }
  return ranges;
}

/** Returns the changes to the topic's entry, and the number of records that they keep withheld. */
export async function findSettled(
  scope: Scope,
  entry: QuarantineEntry,
): Promise<Partial<QuarantineEntry> & { kept: number }> {
  const { upstream, topicPrefix, topic } = scope;
  using cleanUps = new DisposableStack();
  const kafka = new KafkaClient({ ...upstream, clientId: clientIdWithKey(entry.replayKey) });
  cleanUps.defer(() => kafka.close());
  const journal = new ReplayJournal(kafka, topicPrefix);
  const topicId = (await findTopic(kafka, topic))?.topicId;
  if (topicId === undefined || !(await findTopic(kafka, journal.topic))) return { kept: 0 };
  await loadLastFates(journal, scope);
  if (!journal.mayHaveEntriesOf(topic)) return { kept: 0 };

  const logs = await partitionRanges(kafka, topic);
  const parts = logs.map((log) => markedPart(log, topicId, entry));
  const withheld: Withheld[][] = [];
  for (const part of parts) withheld.push(await readWithheld(kafka, part, topicId, entry));
  // Reading a large topic takes long enough for another replay to start.
  await loadLastFates(journal, scope);
  const fated = new Set(withheld.flat().filter((each) => journal.entryOfWithheld(each, topicId)));

  const settled = parts.map(({ partition, begin }) => {
    const earlier = entry.settled?.[partition] ?? [];
    const stillStored = earlier.filter(([, end]) => end > logs[partition]!.begin && end <= begin);
    return [...stillStored, ...rangesOf(withheld[partition]!, fated)];
  });
  const count = settled.flat().length;
  if (count > MAX_RANGES) {
    throw new Error(
      `on ${topic}, letters with a fate and waiting ones alternate more than ${MAX_RANGES} times, which a release cannot note. Replay or discard the waiting ones first`,
    );
  }
  // A topic that was made again is quarantined from its start, and the ranges are of its new log.
  const from = entry.topicId === topicId ? entry.from : [];
  return { kept: fated.size, topicId, from, settled: count > 0 ? settled : undefined };
}
