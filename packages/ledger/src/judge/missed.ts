/** What an advance has passed without receiving it. */
import { below, intersect, subtract, type Ranges } from '../ranges.ts';
import type { Advance, Partition } from '../state.ts';
import { judged, type Reason, type Verdicts } from '../verdicts.ts';

export function missed(
  partition: Partition,
  { logs, final }: Advance,
  ranges: Ranges,
  reason: Reason,
): Verdicts {
  // What expired only after the commit may have been read again meanwhile.
  const expired = intersect(ranges, below((logs.at(-1) ?? final!.log).begin));
  // Until the expiry is final, such a reading may not have been reported.
  const recent = partition.expiries.length > 0 ? subtract(expired, below(partition.expired)) : [];
  return [
    ...judged(recent, 'pending'),
    ...judged(expired, 'lost', 'expired'),
    ...judged(ranges, 'skipped', reason),
  ];
}
