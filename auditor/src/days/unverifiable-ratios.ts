/** The fraction of each group's recently committed offsets that the audit could not verify. */
import { intersect, size } from '@kafka-gatekeeper/ledger/ranges';
import {
  doubtsIn,
  needsAcknowledging,
  type JudgedRange,
  type PartitionView,
} from '@kafka-gatekeeper/ledger/view';
import type { RecentFrom } from './recent.ts';

export interface UnverifiableRatio {
  policy: string;
  owner: string;
  topic: string;
  group: string;
  reason: string;
  ratio: number;
}

export function unverifiableRatios(
  partitions: readonly PartitionView[],
  recentFrom: RecentFrom,
): UnverifiableRatio[] {
  const existing = partitions.filter(({ deleted }) => !deleted);
  return [...Map.groupBy(existing, ({ topic }) => topic)].flatMap(([topic, ofTopic]) => {
    const { policy, owner } = ofTopic[0]!;
    const withDoubts = ofTopic
      .flatMap(({ groups }) => groups)
      .filter(({ ranges }) => ranges.some(needsAcknowledging));
    return [...new Set(withDoubts.map(({ group }) => group))].flatMap((group) => {
      const judged = ofTopic.flatMap((partition) => recentlyJudged(partition, group, recentFrom));
      return doubtsIn(judged).map(({ reason = '', offsets }) => {
        return { policy, owner, topic, group, reason, ratio: offsets / size(judged) };
      });
    });
  });
}

/**
 * The group's recent ranges that have a verdict. Verdicts that were migrated from an older release
 * are left out, because their age is not known.
 */
function recentlyJudged(
  partition: PartitionView,
  group: string,
  recentFrom: RecentFrom,
): JudgedRange[] {
  const ranges = partition.groups.find((each) => each.group === group)?.ranges ?? [];
  const judged = ranges.filter(
    ({ verdict, reason }) => verdict !== 'pending' && reason !== 'earlier-method',
  );
  return intersect(judged, [{ begin: recentFrom(partition, group), end: Infinity }]);
}
