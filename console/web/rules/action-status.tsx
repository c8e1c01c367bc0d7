import type { ReactNode } from 'react';
import { StatusBadge, type Tone } from '../ui/indicators.tsx';

const TONES: Record<string, Tone> = { Mark: 'info', Quarantine: 'warn', Reject: 'bad' };

export function ActionStatus({ action }: { action: string }): ReactNode {
  return <StatusBadge tone={TONES[action] ?? 'neutral'}>{action}</StatusBadge>;
}
