/** What an advance has passed without receiving it. */
import { below, intersect, type Ranges } from '../ranges.ts';
import type { Advance } from '../state.ts';
import { judged, type Reason, type Verdicts } from '../verdicts.ts';

export function missed({ logs, final }: Advance, ranges: Ranges, reason: Reason): Verdicts {
  // What expired only after the commit may have been read again meanwhile.
  const expired = intersect(ranges, below((logs.at(-1) ?? final!.log).begin));
  return [...judged(expired, 'lost', 'expired'), ...judged(ranges, 'skipped', reason)];
}
