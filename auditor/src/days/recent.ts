/**
 * The alert on unverifiable offsets counts only what a group has committed since yesterday began.
 */
import type { PartitionView } from '@kafka-gatekeeper/ledger/view';
import { addDays } from './calendar.ts';
import type { DayStore } from './store.ts';
import { ALL_BUCKETS, identityOf } from '@kafka-gatekeeper/stored';

/**
 * Gives the offset from which a group's verdicts count as recent: its committed offset when
 * yesterday began. So old records that a lagging group has only just read count as recent.
 */
export type RecentFrom = (partition: PartitionView, group: string) => number;

export const ALL_IS_RECENT: RecentFrom = () => 0;

export async function readRecent(store: DayStore, today: string): Promise<RecentFrom> {
  const yesterday = addDays(today, -1);
  const committed = new Map<string, Map<string, number | null>>();
  for (const bucket of ALL_BUCKETS) {
    const day = store.days(bucket).findLast((each) => each < yesterday);
    const partitions = day === undefined ? [] : await store.read(day, bucket);
    for (const partition of partitions ?? []) {
      const offsets = new Map(partition.groups.map((each) => [each.group, each.committed]));
      committed.set(identityOf(partition), offsets);
    }
  }
  return (partition, group) => committed.get(identityOf(partition))?.get(group) ?? 0;
}
