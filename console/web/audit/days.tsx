/** Shows the audit's daily counts for a topic, a month at a time. */
import type { DayCategory, DayList, TopicDay } from '@kafka-gatekeeper/ledger/view';
import { TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useApi } from '../api/client.ts';
import { Empty, Notice } from '../ui/blocks.tsx';
import { formatNames } from '../ui/format.ts';
import { ProblemCount } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { useSetParameters, useParameter } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';
import { VerdictBar } from './verdicts.tsx';

const REFRESH_MS = 15_000;

type Row = TopicDay['groups'][number] & { day: string; written: number };

function rowsOf({ days }: DayList): Row[] {
  return days.toReversed().flatMap(({ day, partitions, groups }) => {
    const written = partitions.reduce((sum, { begin, end }) => sum + end - begin, 0);
    return groups.map((group) => ({ ...group, day, written }));
  });
}

function total({ offsets }: Row, ...names: DayCategory[]): number {
  return names.reduce((sum, name) => sum + offsets[name], 0);
}

function columnsFor(rows: readonly Row[]): (Column<Row> | false)[] {
  const count = (title: string, value: (row: Row) => number): Column<Row> => ({
    title,
    numeric: true,
    value,
  });
  const ifAny = (title: string, value: (row: Row) => number): Column<Row> | false =>
    rows.some((row) => value(row) > 0) && count(title, value);
  const missing = (row: Row): number => total(row, 'skipped', 'lost', 'corrupt');
  return [
    {
      title: 'Day (UTC)',
      value: (row) => row.day,
      cell: (row) => <span className="nowrap">{row.day}</span>,
    },
    { title: 'Consumer group', value: (row) => row.group },
    { title: 'Verdicts', cell: (row) => <VerdictBar offsets={row.offsets} /> },
    count('Written', (row) => row.written),
    count('Arrived', (row) => total(row, 'complete', 'delivered')),
    ifAny('Earlier method', (row) => row.offsets['earlier-method']),
    count('Pending', (row) => row.offsets.pending),
    count('Unverifiable', (row) => row.offsets.unverifiable),
    { ...count('Not arrived', missing), cell: (row) => <ProblemCount count={missing(row)} /> },
    ifAny('Unrecorded', (row) => row.offsets.unrecorded),
    ifAny('Withheld', (row) => row.withheld),
  ];
}

function LastDay(): ReactNode {
  const setParameters = useSetParameters();
  return (
    <TextInput
      type="date"
      w={180}
      label="The month up to"
      defaultValue={useParameter('to') ?? new Date().toISOString().slice(0, 10)}
      onChange={({ target }) => setParameters({ to: target.value || undefined })}
    />
  );
}

function DayTable(list: DayList): ReactNode {
  const rows = rowsOf(list);
  return (
    <>
      {list.problem && (
        <Notice tone="warn" title="The history is not being updated:">
          {list.problem}.
        </Notice>
      )}
      {list.damaged.length > 0 && (
        <Notice tone="warn" title="Stored records are damaged.">
          Counts may be missing for {formatNames(list.damaged)}.
        </Notice>
      )}
      {list.next && (
        <Notice tone="info" title={`The days from ${list.next} on do not fit.`}>
          Choose one consumer group, or a later date.
        </Notice>
      )}
      <Table
        title="Days"
        note="Each offset counts on the day on which it was written"
        rows={rows}
        columns={columnsFor(rows)}
        empty={<Empty title="No group has a history in this month" />}
      />
    </>
  );
}

export function DailyHistoryTab({
  topic,
  group,
}: {
  topic: string;
  group: string | undefined;
}): ReactNode {
  const to = useParameter('to');
  const query = useApi('/audit/days', { query: { topic, group, to }, refreshMs: REFRESH_MS });
  return (
    <>
      <LastDay />
      <Loaded query={query} what="The history">
        {(list) => <DayTable {...list} />}
      </Loaded>
    </>
  );
}
