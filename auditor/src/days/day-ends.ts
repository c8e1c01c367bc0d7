/** Where a day ends on each partition. */
import { listOffsets, partitionKey, partitionsIn, type KafkaClient } from '@kafka-gatekeeper/kafka';
import type { PartitionView } from '@kafka-gatekeeper/ledger/view';
import { identityOf, type PartitionDay } from '@kafka-gatekeeper/stored';

/**
 * The partition's end offset, or the end of its last fault if that is higher, as it can be after
 * the log was truncated.
 */
function endOf({ log, faults }: PartitionView): number {
  return Math.max(log.end, faults.at(-1)?.end ?? 0);
}

export function presentEnds(views: ReadonlyMap<string, PartitionView>): Map<string, number> {
  return new Map([...views].map(([identity, view]) => [identity, endOf(view)]));
}

/**
 * Finds each partition's end offset at a past midnight. Kafka looks it up by the records'
 * timestamps, which works even for days on which no auditor ran. Producers choose those timestamps,
 * so the answer is capped at the present end, and `rollUpDay` never lowers an end.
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
    // If no leader answered, the new offsets count towards the next day. Kafka answers -1 if no
    // record is later than midnight, and then the present end stands.
    const offset = offsets[index] ?? lastEnds.get(identity)!;
    if (offset >= 0) ends.set(identity, Math.min(offset, endOf(view)));
  });
  return ends;
}
