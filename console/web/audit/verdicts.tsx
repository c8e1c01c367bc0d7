import { CATEGORIES, type Category, type Finding } from '@kafka-gatekeeper/ledger/view';
import type { ReactNode } from 'react';
import { capitalised, formatCount } from '../ui/format.ts';
import { StatusBadge, type Tone } from '../ui/indicators.tsx';

export const VERDICT_MEANINGS: Record<Category | 'stalled', [Tone, string]> = {
  complete: ['good', 'Served and committed, and the hash matches what was produced'],
  delivered: ['good', 'Served and committed, with no hash from a producer to compare'],
  'earlier-method': [
    'neutral',
    'Taken as arrived by an earlier release, whose method was no proof',
  ],
  pending: ['neutral', 'Not committed yet, or reports are on their way'],
  unverifiable: ['warn', 'The gateway could not see enough to tell'],
  skipped: ['bad', 'A commit passed over records that were never fetched'],
  corrupt: ['bad', 'The same offsets held different contents'],
  lost: ['bad', 'Gone from the log before they were read'],
  stalled: ['warn', 'Pending for longer than the deadline'],
};

export const verdictLabel = (name: string): string =>
  name === 'earlier-method' ? 'judged by the earlier method' : name;

export function VerdictStatus({ verdict }: { verdict: keyof typeof VERDICT_MEANINGS }): ReactNode {
  return (
    <StatusBadge tone={VERDICT_MEANINGS[verdict][0]}>
      {capitalised(verdictLabel(verdict))}
    </StatusBadge>
  );
}

export function FindingStatus({ state }: Pick<Finding, 'state'>): ReactNode {
  return (
    <StatusBadge tone={state === 'open' ? 'bad' : 'neutral'}>{capitalised(state)}</StatusBadge>
  );
}

export function VerdictBar({ offsets }: { offsets: Record<Category, number> }): ReactNode {
  const present = CATEGORIES.filter((name) => offsets[name] > 0);
  const counts = present.map((name) => `${formatCount(offsets[name])} ${verdictLabel(name)}`);
  const label = counts.join(', ') || 'No offsets yet';
  return (
    <div className="shares" role="img" aria-label={label} title={label}>
      {present.map((name) => (
        <span key={name} data-verdict={name} style={{ flexGrow: offsets[name] }} />
      ))}
    </div>
  );
}

export function VerdictLegend(): ReactNode {
  return (
    <div className="legend">
      {CATEGORIES.map((name) => (
        <span key={name} className="swatch" data-verdict={name} title={VERDICT_MEANINGS[name][1]}>
          {verdictLabel(name)}
        </span>
      ))}
    </div>
  );
}
