/** What an advance has passed without receiving it. */
import { below, intersect, type Ranges } from '../ranges.ts';
import type { Advance } from '../state.ts';
import { judged, type Reason, type Verdicts } from '../verdicts.ts';

export function missed({ final }: Advance, ranges: Ranges, reason: Reason): Verdicts {
  const expired = intersect(ranges, below(final!.log.begin));
  return [...judged(expired, 'lost', 'expired'), ...judged(ranges, 'skipped', reason)];
}
