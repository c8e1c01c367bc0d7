import type { ReactNode } from 'react';
import { Status, type Tone } from '../ui/marks.tsx';

const TONES: Record<string, Tone> = { Mark: 'info', Quarantine: 'warn', Reject: 'bad' };

export function ActionStatus({ action }: { action: string }): ReactNode {
  return <Status tone={TONES[action] ?? 'neutral'}>{action}</Status>;
}
