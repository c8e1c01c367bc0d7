import { SegmentedControl } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import type {
  HistoryBreakdown,
  HistoryExample,
  HistoryReport,
} from '../../server/trials/schemas.ts';
import { Card, Notice, Stat, Stats } from '../ui/blocks.tsx';
import { capitalised, formatCount, plural } from '../ui/format.ts';
import { ViolationText } from '../ui/indicators.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { pathSegment } from '../ui/url.ts';

interface GroupProps {
  topic: string;
  name: string;
  about?: string;
  group: { records: number; examples: HistoryExample[] };
}

function ExampleItem({ topic, example }: { topic: string; example: HistoryExample }): ReactNode {
  const { place, owner, check, message, values, hint } = example;
  return (
    <div className="row" style={{ marginTop: 12 }}>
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

function GroupItem({ topic, name, about, group }: GroupProps): ReactNode {
  return (
    <li>
      <details className="grow">
        <summary style={{ width: 'auto' }}>
          <span className="nowrap" style={{ float: 'right', marginLeft: 12 }}>
            {plural(group.records, 'record')}
          </span>
          <strong>{name}</strong> <span className="muted small">{about}</span>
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
  const [by, setBy] = useState('By check');
  const { records, checks, owners, moreOwners } = breakdown;
  if (records === 0) return null;
  const isByOwner = by === 'By owner';
  const rows = isByOwner
    ? owners.map((group) => ({ name: group.owner, group }))
    : checks.map((group) => ({ name: group.check, about: group.rule, group }));
  const choice = (
    <SegmentedControl
      aria-label={`Grouping of ${title.toLowerCase()}`}
      size="xs"
      transitionDuration={0}
      data={['By check', 'By owner']}
      value={by}
      onChange={setBy}
    />
  );
  return (
    <Card title={title} note={formatCount(records)} tools={choice}>
      <ul className="items" key={by}>
        {rows.map((row, index) => (
          <GroupItem key={index} topic={topic} {...row} />
        ))}
        {isByOwner && moreOwners > 0 && (
          <li className="muted">And {plural(moreOwners, 'more owner')}</li>
        )}
      </ul>
    </Card>
  );
}

const CHECK_COLUMNS: Column<HistoryReport['comparison']['checks'][number]>[] = [
  {
    title: 'Check',
    value: ({ check }) => check,
    cell: ({ rule, check }) => (
      <>
        {check} <span className="muted small">{rule}</span>
      </>
    ),
  },
  { title: 'Fails today', value: ({ before }) => before, numeric: true },
  { title: 'Would fail', value: ({ after }) => after, numeric: true },
];

export function HistoryFindings({ report }: { report: HistoryReport }): ReactNode {
  const { topic, records, failing, comparison, warnings, notes } = report;
  const { newlyFailing, newlyPassing, outcomes, checks } = comparison;
  const notices = warnings.map((warning) => (
    <Notice key={warning} tone="warn" title={`${capitalised(warning)}.`} />
  ));
  if (records === 0) return notices;
  return (
    <>
      {notices}
      <Stats>
        <Stat label="Records tried" value={formatCount(records)} note={topic} />
        <Stat label="Invalid" value={formatCount(failing.records)} />
      </Stats>
      <Stats>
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
      <BreakdownCard topic={topic} title="Newly failing" breakdown={newlyFailing} />
      <BreakdownCard topic={topic} title="Newly passing" breakdown={newlyPassing} />
      {failing.records > newlyFailing.records && (
        <BreakdownCard topic={topic} title="All invalid records" breakdown={failing} />
      )}
      {outcomes.length > 0 && (
        <Card title="What would happen to records">
          <ul className="items">
            {outcomes.map((group) => {
              const name = `${group.from} → ${group.to}`;
              return <GroupItem key={name} topic={topic} name={name} group={group} />;
            })}
          </ul>
        </Card>
      )}
      {checks.some(({ before }) => before > 0) && (
        <Table title="Changed checks" rows={checks} columns={CHECK_COLUMNS} empty={null} />
      )}
    </>
  );
}
