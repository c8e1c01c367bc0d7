import type { ReactNode } from 'react';
import type { Finding, Verdict } from '../../src/view/schemas.ts';
import { Status, type Tone } from '../ui/marks.tsx';

export const MEANINGS: Record<Verdict | 'stalled', [Tone, string]> = {
  complete: ['good', 'Served and committed, and the hash matches what was produced'],
  delivered: ['good', 'Served and committed, with no hash from a producer to compare'],
  pending: ['neutral', 'Not committed yet, or reports are on their way'],
  unverifiable: ['warn', 'The gateway could not see enough to tell'],
  skipped: ['bad', 'A commit passed over records that were never fetched'],
  corrupt: ['bad', 'The same offsets held different contents'],
  lost: ['bad', 'Gone from the log before they were read'],
  stalled: ['warn', 'Pending for longer than the deadline'],
};

export const VERDICT_NAMES = Object.keys(MEANINGS).filter(
  (name) => name !== 'stalled',
) as Verdict[];

export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

export function VerdictStatus({ verdict }: { verdict: keyof typeof MEANINGS }): ReactNode {
  return <Status tone={MEANINGS[verdict][0]}>{capitalised(verdict)}</Status>;
}

export function StateStatus({ state }: Pick<Finding, 'state'>): ReactNode {
  return <Status tone={state === 'open' ? 'bad' : 'neutral'}>{capitalised(state)}</Status>;
}

export function Legend(): ReactNode {
  return (
    <div className="legend">
      {VERDICT_NAMES.map((name) => (
        <span key={name} className="swatch" data-verdict={name} title={MEANINGS[name][1]}>
          {name}
        </span>
      ))}
    </div>
  );
}
