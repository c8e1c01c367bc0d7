import type { MonitorState } from '@kafka-gatekeeper/monitors/view';
import type { ReactNode } from 'react';
import { StatusBadge, type Tone } from '../ui/indicators.tsx';

interface StateLook {
  label: string;
  tone: Tone;
  /** For a state in which nothing is judged: what it means, and what ends it. */
  meaning?: string;
}

export const STATES: Record<MonitorState, StateLook> = {
  failing: { label: 'Failing', tone: 'bad' },
  'over budget': {
    label: 'Over budget',
    tone: 'warn',
    meaning:
      "The monitors' memory is used up, so this is not judged, and a fault would go unseen. Give the auditor's monitors more memory, or shorten the window of a unique monitor.",
  },
  behind: {
    label: 'Behind',
    tone: 'warn',
    meaning:
      'The auditor has not read the topic up to now, because it is catching up, Kafka is away or a transaction is still open. That is no fault of the owner, who is not alerted. Judging goes on once it has caught up.',
  },
  waiting: {
    label: 'Waiting',
    tone: 'neutral',
    meaning:
      'There is no whole window yet, or too little history to compare with. Nothing is wrong, and nobody is alerted. Judging starts by itself.',
  },
  ok: { label: 'Healthy', tone: 'good' },
};

export function StateBadge({ state }: { state: MonitorState }): ReactNode {
  return <StatusBadge tone={STATES[state].tone}>{STATES[state].label}</StatusBadge>;
}
