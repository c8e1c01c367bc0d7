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
      "The monitor has no room for all that it should watch, so a fault could go unseen. Raise the auditor's --monitor-memory (auditor.monitorMemoryMiB in the chart), or watch fewer owners or a shorter window.",
  },
  behind: {
    label: 'Behind',
    tone: 'warn',
    meaning:
      'The auditor cannot tell what the topic holds now, so it judges nothing and alerts no owner. It goes on from where it stopped once the cause is gone.',
  },
  waiting: {
    label: 'Waiting',
    tone: 'neutral',
    meaning:
      'The monitor does not have enough to judge by yet, such as a whole window or a past to compare with. Nobody is alerted, and judging starts by itself.',
  },
  ok: { label: 'Healthy', tone: 'good' },
};

export function StateBadge({ state }: { state: MonitorState }): ReactNode {
  return <StatusBadge tone={STATES[state].tone}>{STATES[state].label}</StatusBadge>;
}
