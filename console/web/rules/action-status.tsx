import type { ReactNode } from 'react';
import type { RuleSummary } from '../../server/rules/schemas.ts';
import { StatusBadge, type Tone } from '../ui/indicators.tsx';

const TONES: Record<string, Tone> = { Mark: 'info', Quarantine: 'warn', Reject: 'bad' };

export function ActionStatus({ action }: { action: string }): ReactNode {
  return <StatusBadge tone={TONES[action] ?? 'neutral'}>{action}</StatusBadge>;
}

/** A rule's action, and the others that some of its checks have. */
export function RuleActions({
  rule: { action, checkActions = [] },
}: {
  rule: RuleSummary;
}): ReactNode {
  return (
    <span className="row">
      <ActionStatus action={action} />
      {checkActions.length > 0 && <span className="muted">some checks</span>}
      {checkActions.map((each) => (
        <ActionStatus key={each} action={each} />
      ))}
    </span>
  );
}
