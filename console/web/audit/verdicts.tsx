import type { ReactNode } from 'react';
import { CATEGORIES, type Category, type Finding } from '@kafka-gatekeeper/ledger/view';
import { capitalised, formatCount } from '../ui/format.ts';
import { Status, type Tone } from '../ui/marks.tsx';

export const MEANINGS: Record<Category | 'stalled', [Tone, string]> = {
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

export const wordsFor = (name: string): string =>
  name === 'earlier-method' ? 'judged by the earlier method' : name;

export function VerdictStatus({ verdict }: { verdict: keyof typeof MEANINGS }): ReactNode {
  return <Status tone={MEANINGS[verdict][0]}>{capitalised(wordsFor(verdict))}</Status>;
}

export function StateStatus({ state }: Pick<Finding, 'state'>): ReactNode {
  return <Status tone={state === 'open' ? 'bad' : 'neutral'}>{capitalised(state)}</Status>;
}

export function Shares({ offsets }: { offsets: Record<Category, number> }): ReactNode {
  const present = CATEGORIES.filter((name) => offsets[name] > 0);
  const counts = present.map((name) => `${formatCount(offsets[name])} ${wordsFor(name)}`);
  const label = counts.join(', ') || 'No offsets yet';
  return (
    <div className="shares" role="img" aria-label={label} title={label}>
      {present.map((name) => (
        <span key={name} data-verdict={name} style={{ flexGrow: offsets[name] }} />
      ))}
    </div>
  );
}

export function Legend(): ReactNode {
  return (
    <div className="legend">
      {CATEGORIES.map((name) => (
        <span key={name} className="swatch" data-verdict={name} title={MEANINGS[name][1]}>
          {wordsFor(name)}
        </span>
      ))}
    </div>
  );
}
