import { below, intersect, subtract, type Ranges } from '../ranges.ts';
import type { Commit, Partition } from '../state.ts';
import { judged, type Reason, type Verdicts } from '../verdicts.ts';

/**
 * The verdicts of ranges that the commit passed, and that its committer was never sent. They are
 * `lost` if retention had deleted them by then, and otherwise `skipped`, as the group could go
 * back.
 */
export function judgeMissed(
  partition: Partition,
  { logBounds, final }: Commit,
  ranges: Ranges,
  reason: Reason,
): Verdicts {
  const logAtCommit = logBounds.at(-1) ?? final!.log;
  const expired = intersect(ranges, below(logAtCommit.begin));
  // Until the deletion is final, a fetch that came just before it may not have been reported.
  const isExpiring = partition.startMoves.length > 0;
  const justExpired = isExpiring ? subtract(expired, below(partition.expiredBelow)) : [];
  return [
    ...judged(justExpired, 'pending'),
    ...judged(expired, 'lost', 'expired'),
    ...judged(ranges, 'skipped', reason),
  ];
}
