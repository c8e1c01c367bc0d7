/** Where a day ends on each partition. */
import { listOffsets, partitionKey, partitionsIn, type KafkaClient } from '@kafka-gatekeeper/kafka';
import type { PartitionView } from '@kafka-gatekeeper/ledger/view';
import { identityOf, type PartitionDay } from '@kafka-gatekeeper/stored';

/** Records that a truncation lost can lie beyond the log's end. */
function endOf({ log, faults }: PartitionView): number {
  return Math.max(log.end, faults.at(-1)?.end ?? 0);
}

export function presentEnds(views: ReadonlyMap<string, PartitionView>): Map<string, number> {
  return new Map([...views].map(([identity, view]) => [identity, endOf(view)]));
}

/**
 * A midnight lies between the end that was last recorded and the present one. Kafka finds it by the
 * records' timestamps, also for days on which no auditor ran. Producers choose those timestamps, so
 * an answer outside that stretch is not believed.
 */
export async function endsAt(
  kafka: KafkaClient,
  midnight: number,
  recorded: readonly PartitionDay[],
  views: ReadonlyMap<string, PartitionView>,
): Promise<Map<string, number>> {
  const lastEnds = new Map(recorded.map((each) => [identityOf(each), each.end]));
  const ends = presentEnds(views);
  const grown = [...views.values()].filter((view) => {
    return !view.deleted && endOf(view) > (lastEnds.get(identityOf(view)) ?? Infinity);
  });
  if (grown.length === 0) return ends;

  const metadata = await kafka.metadata([...new Set(grown.map(({ topic }) => topic))]);
  const leaders = new Map(partitionsIn(metadata).map((it) => [partitionKey(it), it.leader]));
  const wanted = grown.map(({ topic, partition }) => {
    return { topic, partition, leader: leaders.get(partitionKey({ topic, partition })) ?? null };
  });
  const offsets = await listOffsets(kafka, wanted, midnight);
  grown.forEach((view, index) => {
    const identity = identityOf(view);
    // With no leader to ask, the offsets go to the next day. With no later record, Kafka says -1.
    const offset = offsets[index] ?? lastEnds.get(identity)!;
    if (offset >= 0) ends.set(identity, Math.min(offset, endOf(view)));
  });
  return ends;
}
