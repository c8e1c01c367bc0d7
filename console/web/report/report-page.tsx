import {
  acknowledgementsOf,
  describeConclusion,
  waitingIn,
  describeDays,
  describeSum,
  OUTCOME_TITLES,
  RECORD_OUTCOMES,
  REPORT_TIMEOUT_MS,
  type Finding,
  type GroupReport,
  type PeriodReport,
  type TopicReport,
} from '@kafka-gatekeeper/ledger/view';
import { Box, Button, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { routeUrl, useApi } from '../api/client.ts';
import { FindingStatus } from '../audit/verdicts.tsx';
import { Empty, Notice, Page } from '../ui/blocks.tsx';
import { formatOffsets } from '../ui/format.ts';
import { Loaded } from '../ui/loaded.tsx';
import { useParameter, useSetParameters } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';

const REFRESH_MS = 60_000;
const TYPING_MS = 500;
const OBJECTIONS_SHOWN = 20;
/** The outcomes that have a column even if no record has them. */
const ALWAYS_SHOWN = new Set(['complete', 'quarantined', 'skipped', 'lost', 'unverifiable']);

type GroupRow = GroupReport & { of: TopicReport };
type FindingRow = Pick<Finding, 'topic' | 'partition' | 'group' | 'acknowledgement'> & {
  what: string;
  offsets: string;
  state: Finding['state'];
};

const TOPIC_COLUMNS: Column<TopicReport>[] = [
  { title: 'Topic', value: (row) => row.topic },
  { title: 'Owner', value: (row) => row.owner },
  { title: 'Produced', numeric: true, value: (row) => row.produced },
  { title: 'Quarantined', numeric: true, value: (row) => row.quarantined },
  { title: 'Replayed', numeric: true, value: (row) => row.replayed ?? 'Unknown' },
  { title: 'Discarded', numeric: true, value: (row) => row.discarded ?? 'Unknown' },
];

const FINDING_COLUMNS: Column<FindingRow>[] = [
  { title: 'Finding', value: (row) => row.what },
  { title: 'Partition', value: (row) => `${row.topic}-${row.partition}` },
  { title: 'Offsets', value: (row) => row.offsets },
  { title: 'Consumer group', value: (row) => row.group ?? 'All groups' },
  { title: 'State', value: (row) => row.state, cell: (row) => <FindingStatus state={row.state} /> },
  { title: 'Acknowledged by', value: (row) => row.acknowledgement?.by ?? '' },
  {
    title: 'When (UTC)',
    value: ({ acknowledgement }) =>
      acknowledgement
        ? new Date(acknowledgement.at).toISOString().slice(0, 16).replace('T', ' ')
        : '',
  },
  {
    title: 'Why',
    cell: (row) => (
      <Box miw={160} className="wrap">
        {row.acknowledgement?.note}
      </Box>
    ),
  },
];

function groupColumns(rows: readonly GroupRow[]): Column<GroupRow>[] {
  const shown = RECORD_OUTCOMES.filter(
    (name) => ALWAYS_SHOWN.has(name) || rows.some(({ records }) => records[name] > 0),
  );
  return [
    { title: 'Topic', value: (row) => row.of.topic },
    { title: 'Consumer group', value: (row) => row.group },
    ...shown.map((name): Column<GroupRow> => {
      return { title: OUTCOME_TITLES[name], numeric: true, value: (row) => row.records[name] };
    }),
    { title: 'The sum', cell: (row) => <Box miw={180}>{describeSum(row.of, row)}</Box> },
  ];
}

function findingRows({ findings, acknowledgedRanges }: PeriodReport): FindingRow[] {
  const found = findings.flatMap((each) => {
    const row = { ...each, what: `${each.verdict} (${each.reason})`, offsets: formatOffsets(each) };
    const later = acknowledgementsOf(each).slice(1);
    return [row, ...later.map((acknowledgement) => ({ ...row, acknowledgement }))];
  });
  const doubted = acknowledgedRanges.map((each): FindingRow => {
    const offsets = each.ranges.map((range) => formatOffsets(range)).join(', ');
    return { ...each, what: 'unverifiable', offsets, state: 'acknowledged', acknowledgement: each };
  });
  return [...found, ...doubted];
}

function isSettled({ accountedFor, topics }: PeriodReport): boolean {
  return accountedFor && topics.every((topic) => waitingIn(topic) === 0);
}

function Conclusion({ report }: { report: PeriodReport }): ReactNode {
  const { objections } = report;
  const state = report.final ? 'final' : 'not final';
  return (
    <>
      <Notice tone={isSettled(report) ? 'good' : 'warn'} title={describeConclusion(report)}>
        {objections.length > 0 && (
          <ul>
            {objections.slice(0, OBJECTIONS_SHOWN).map((text) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        )}
        {objections.length > OBJECTIONS_SHOWN && `The downloads list all ${objections.length}.`}
      </Notice>
      <Notice tone="info" title={`${describeDays(report)} (UTC), ${state}.`}>
        {report.notes.join(' ')}
      </Notice>
    </>
  );
}

function Report({ report }: { report: PeriodReport }): ReactNode {
  const groups = report.topics.flatMap((of) => of.groups.map((group) => ({ ...group, of })));
  return (
    <>
      <Conclusion report={report} />
      <Table
        title="Topics"
        note="Replayed and discarded records are among the quarantined"
        rows={report.topics}
        columns={TOPIC_COLUMNS}
        empty={<Empty title="No topic has a history in this period" />}
      />
      <Table
        title="Groups"
        rows={groups}
        columns={groupColumns(groups)}
        empty={<Empty title="No group has a history in this period" />}
      />
      <Table
        title="Findings"
        note="A finding has a row for each acknowledgement"
        rows={findingRows(report)}
        columns={FINDING_COLUMNS}
        empty={<Empty title="No finding in this period" />}
      />
    </>
  );
}

function Field(props: { name: string; label: string; type?: string; value?: string }): ReactNode {
  const setParameters = useSetParameters();
  // A report is costly, so the page does not ask for one at each key.
  const change = useDebouncedCallback((value: string) => {
    setParameters({ [props.name]: value || undefined });
  }, TYPING_MS);
  return (
    <TextInput
      w={180}
      type={props.type}
      label={props.label}
      defaultValue={props.value}
      onChange={({ target }) => change(target.value)}
    />
  );
}

export function ReportPage(): ReactNode {
  const filter = {
    since: useParameter('since') ?? `${new Date().toISOString().slice(0, 7)}-01`,
    until: useParameter('until'),
    topic: useParameter('topic'),
    group: useParameter('group'),
  };
  const query = useApi('/audit/report', {
    query: filter,
    refreshMs: REFRESH_MS,
    timeoutMs: REPORT_TIMEOUT_MS,
  });
  const jsonUrl = routeUrl('/audit/report', { query: filter });
  const downloads = (
    <>
      <Button component="a" variant="default" href={jsonUrl.replace('?', '.csv?')} download>
        Download CSV
      </Button>
      <Button component="a" variant="default" href={jsonUrl} download="report.json">
        Download JSON
      </Button>
    </>
  );
  return (
    <Page title="Report" about="What became of each record of a period." actions={downloads}>
      <div className="row">
        <Field name="since" label="From (UTC)" type="date" value={filter.since} />
        <Field name="until" label="Until, not including" type="date" value={filter.until} />
        <Field name="topic" label="Topic" value={filter.topic} />
        <Field name="group" label="Consumer group" value={filter.group} />
      </div>
      <Loaded query={query} what="The report">
        {(report) => <Report report={report} />}
      </Loaded>
    </Page>
  );
}
