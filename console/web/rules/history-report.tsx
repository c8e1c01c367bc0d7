import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type {
  HistoryBreakdown,
  HistoryExample,
  HistoryReport,
} from '../../server/trials/schemas.ts';
import { Card, Notice, Stat, Stats } from '../ui/blocks.tsx';
import { capitalised, formatCount, plural } from '../ui/format.ts';
import { ViolationText } from '../ui/indicators.tsx';
import { pathSegment } from '../ui/url.ts';

interface GroupProps {
  topic: string;
  name: string;
  group: { records: number; examples: HistoryExample[] };
}

function ExampleItem({ topic, example }: { topic: string; example: HistoryExample }): ReactNode {
  const { place, owner, check, message, values, hint } = example;
  return (
    <div className="row" style={{ marginTop: 6 }}>
      {'offset' in place && (
        <Link to={`/records/${pathSegment(topic)}/${place.partition}/${place.offset}`}>
          Partition {place.partition}, offset {place.offset}
        </Link>
      )}
      <span className="muted">owner</span> {owner}
      <ViolationText check={check} message={message} />
      {values.map(({ field, value }) => (
        <code key={field} className="tag">
          {value === undefined ? `${field} is absent` : `${field} = ${value}`}
        </code>
      ))}
      {hint && <span className="muted">{hint}</span>}
    </div>
  );
}

function GroupItem({ topic, name, group }: GroupProps): ReactNode {
  return (
    <li>
      <details className="grow">
        <summary>
          {name}: {plural(group.records, 'record')}
        </summary>
        {group.examples.map((example, index) => (
          <ExampleItem key={index} topic={topic} example={example} />
        ))}
      </details>
    </li>
  );
}

function BreakdownCard({
  topic,
  title,
  breakdown,
}: {
  topic: string;
  title: string;
  breakdown: HistoryBreakdown;
}): ReactNode {
  const { records, checks, owners, moreOwners } = breakdown;
  if (records === 0) return null;
  return (
    <Card title={title} note={`${plural(records, 'record')}, by check and by owner`}>
      <ul className="items">
        {checks.map((group) => {
          const name = `Check ${group.check} of ${group.rule}`;
          return <GroupItem key={name} topic={topic} name={name} group={group} />;
        })}
        {owners.map((group) => (
          <GroupItem key={group.owner} topic={topic} name={`Owner ${group.owner}`} group={group} />
        ))}
        {moreOwners > 0 && <li className="muted">And {plural(moreOwners, 'more owner')}</li>}
      </ul>
    </Card>
  );
}

export function HistoryFindings({ report }: { report: HistoryReport }): ReactNode {
  const { topic, records, failing, comparison, warnings, notes } = report;
  const { newlyFailing, newlyPassing, outcomes, checks } = comparison;
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn" title={`${capitalised(warning)}.`} />
      ))}
      <Stats>
        <Stat label="Records tried" value={formatCount(records)} note={topic} />
        <Stat label="Invalid" value={formatCount(failing.records)} />
        <Stat
          label="Would newly fail"
          value={formatCount(newlyFailing.records)}
          tone={newlyFailing.records > 0 && 'bad'}
        />
        <Stat label="Would newly pass" value={formatCount(newlyPassing.records)} />
      </Stats>
      {notes.map((note) => (
        <Notice key={note} tone="info" title="Note:">
          {note}.
        </Notice>
      ))}
      {outcomes.length + checks.length > 0 && (
        <Card title="Changes" note="from the rules in force">
          <ul className="items">
            {outcomes.map((group) => {
              const name = `${group.from} → ${group.to}`;
              return <GroupItem key={name} topic={topic} name={name} group={group} />;
            })}
            {checks.map(({ rule, check, before, after }) => (
              <li key={`${rule} ${check}`}>
                Check {check} of {rule} would fail {plural(after, 'record')}, and fails{' '}
                {formatCount(before)} today
              </li>
            ))}
          </ul>
        </Card>
      )}
      <BreakdownCard topic={topic} title="Newly failing" breakdown={newlyFailing} />
      <BreakdownCard topic={topic} title="Newly passing" breakdown={newlyPassing} />
      {failing.records > newlyFailing.records && (
        <BreakdownCard topic={topic} title="All invalid records" breakdown={failing} />
      )}
    </>
  );
}
