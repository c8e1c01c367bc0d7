import type { ReactNode } from 'react';
import type { TrialResult, TrialVerdict } from '../../server/rules/schemas.ts';
import { Card, Empty } from '../ui/blocks.tsx';
import { formatMoment, plural } from '../ui/format.ts';
import { ViolationText, StatusBadge } from '../ui/indicators.tsx';
import { ActionStatus } from './action-status.tsx';

function Outcome({ verdict }: { verdict: TrialVerdict }): ReactNode {
  const { owner, action, violations, unchecked } = verdict;
  // Its owner is not known either.
  if (unchecked !== undefined && violations.length === 0) return null;
  return (
    <div className="row">
      {violations.length === 0 ? (
        <StatusBadge tone="good">Valid</StatusBadge>
      ) : (
        <>
          <StatusBadge tone="bad">Invalid</StatusBadge>
          <ActionStatus action={action} />
        </>
      )}
      <span className="muted">owner</span> {owner}
    </div>
  );
}

function VerdictItem({ verdict }: { verdict: TrialVerdict }): ReactNode {
  const { line, record, unchecked, violations, exempt = [], skipped } = verdict;
  return (
    <li>
      <span className="muted nowrap">Line {line}</span>
      <div className="grow">
        <Outcome verdict={verdict} />
        {unchecked !== undefined && (
          <div className="row">
            <StatusBadge tone="warn">Not checked</StatusBadge> {unchecked}
          </div>
        )}
        {violations.map(({ check, message, values }, index) => (
          <div key={index} className="row" style={{ marginTop: 6 }}>
            <ViolationText check={check} message={message} />
            {values
              .filter(({ value }) => value !== undefined)
              .map(({ field, value }) => (
                <code key={field} className="tag">
                  {field} = {value}
                </code>
              ))}
          </div>
        ))}
        {exempt.map(({ check, message, until }, index) => (
          <div key={index} className="row" style={{ marginTop: 6 }}>
            <StatusBadge tone="info">Exempt</StatusBadge>
            <ViolationText check={check} message={message} />
            <span className="muted">until {formatMoment(until)}</span>
          </div>
        ))}
        {skipped.length > 0 && (
          <div className="muted small" style={{ marginTop: 6 }}>
            Skipped for an absent or mistyped field: {skipped.map(({ check }) => check).join(', ')}
          </div>
        )}
        {record !== undefined && <pre style={{ marginTop: 6 }}>{record}</pre>}
      </div>
    </li>
  );
}

export function TrialVerdicts({ result: { verdicts, topic } }: { result: TrialResult }): ReactNode {
  const invalid = verdicts.filter(({ violations }) => violations.length > 0).length;
  const unchecked = verdicts.filter((verdict) => verdict.unchecked !== undefined).length;
  const open = unchecked > 0 ? `, ${unchecked} not checked` : '';
  const skips = verdicts.flatMap(({ skipped }) => skipped);
  return (
    <Card
      title="Verdicts"
      note={`${invalid} of ${plural(verdicts.length, 'record')} invalid on ${topic}${open}`}
    >
      {verdicts.length === 0 && (
        <Empty tone="good" title="The rule loads">
          Paste records to see its verdicts.
        </Empty>
      )}
      <ul className="items">
        {[...Map.groupBy(skips, ({ rule, check }) => `${check} of ${rule}`)].map(
          ([name, group]) => (
            <li key={name}>
              <StatusBadge tone="warn">Skipped</StatusBadge>
              <div className="grow">
                {name} did not judge {group.length} of {plural(verdicts.length, 'record')}
              </div>
            </li>
          ),
        )}
        {verdicts.map((verdict) => (
          <VerdictItem key={verdict.line} verdict={verdict} />
        ))}
      </ul>
    </Card>
  );
}
