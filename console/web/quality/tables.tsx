import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type {
  CheckCounts,
  ExemptViolations,
  QualityCounts,
  ProxyReport,
  QualityReport,
  SkippedCheck,
  TimeWindow,
} from '../../server/quality/schemas.ts';
import { Empty } from '../ui/blocks.tsx';
import { formatNames, formatShare } from '../ui/format.ts';
import { Ago, Meter, StatusBadge, ProblemCount } from '../ui/indicators.tsx';
import { urlWithParameters, paths } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';
import { withQuery } from '../ui/url.ts';
import { WINDOWS } from './window.tsx';

type Props = { report: QualityReport };

function rateColumn<Row extends { records: number }>(failed: (row: Row) => number): Column<Row> {
  const share = (row: Row): number =>
    row.records > 0 ? Math.min(1, failed(row) / row.records) : 0;
  return {
    title: 'Failure rate',
    numeric: true,
    value: share,
    cell: (row) => (
      <>
        {formatShare(failed(row), row.records)}
        <Meter share={share(row)} tone="bad" />
      </>
    ),
  };
}

const LAST: Column<Pick<QualityCounts, 'lastViolationAt'>> = {
  title: 'Last violation',
  numeric: true,
  value: (row) => row.lastViolationAt,
  cell: (row) => <Ago time={row.lastViolationAt} />,
};

const COUNTS: Column<QualityCounts>[] = [
  { title: 'Records', numeric: true, value: (row) => row.records },
  {
    title: 'Invalid',
    numeric: true,
    value: (row) => row.invalid,
    cell: (row) => <ProblemCount count={row.invalid} />,
  },
  { title: 'Violations', numeric: true, value: (row) => row.violations },
  rateColumn((row) => row.invalid),
  LAST,
];

function NoRecords({ report }: Props): ReactNode {
  return (
    <Empty title={`No records in ${WINDOWS[report.window]}`}>
      Only records of topics that have a rule are counted.
    </Empty>
  );
}

export function OwnersTable({ report, topic }: Props & { topic: string | undefined }): ReactNode {
  const query = withQuery('', {
    window: report.window === '1h' ? undefined : report.window,
    topic,
  });
  const link = (owner: string): string => {
    const path = paths.owner(owner);
    return path + (path.includes('?') ? query.replace('?', '&') : query);
  };
  return (
    <Table
      title="Owners"
      rows={report.owners}
      empty={<NoRecords report={report} />}
      columns={[
        {
          title: 'Owner',
          value: (row) => row.owner,
          cell: ({ owner }) => <Link to={link(owner)}>{owner}</Link>,
        },
        { title: 'Fails most', value: (row) => row.topCheck },
        ...COUNTS,
      ]}
    />
  );
}

export function TopicsTable({ report }: Props): ReactNode {
  return (
    <Table
      title="Topics"
      rows={report.topics}
      empty={<NoRecords report={report} />}
      columns={[
        {
          title: 'Topic',
          value: (row) => row.topic,
          cell: ({ topic }) => (
            <Link to={urlWithParameters({ topic, tab: undefined })}>{topic}</Link>
          ),
        },
        ...COUNTS,
        report.topics.some((row) => row.uninspectedBatches > 0) && {
          title: 'Unchecked batches',
          numeric: true,
          value: (row) => row.uninspectedBatches,
          cell: (row) => <ProblemCount count={row.uninspectedBatches} tone="warn" />,
        },
      ]}
    />
  );
}

export const OWNER: Column<{ owner: string }> = {
  title: 'Owner',
  value: (row) => row.owner,
  cell: ({ owner }) => <Link to={paths.owner(owner)}>{owner}</Link>,
};

export const RULE: Column<{ rule: string }> = {
  title: 'Rule',
  value: (row) => row.rule,
  cell: ({ rule }) => <Link to={paths.rule(rule)}>{rule}</Link>,
};

const TOPICS: Column<{ topics: string[] }> = {
  title: 'Topics',
  value: ({ topics }) => formatNames(topics),
};

/** Shows nothing if no check was skipped. */
export function SkippedTable({
  checks,
  window,
}: {
  checks: SkippedCheck[];
  window: TimeWindow;
}): ReactNode {
  if (checks.length === 0) return null;
  return (
    <Table
      title="Skipped checks"
      note={`passed for an absent or mistyped field, in ${WINDOWS[window]}`}
      rows={checks}
      empty={null}
      columns={[
        { title: 'Check', value: (row) => row.check },
        RULE,
        TOPICS,
        { title: 'Skipped', numeric: true, value: (row) => row.skipped },
        {
          title: 'Share of records',
          numeric: true,
          value: (row) => row.skipped / Math.max(1, row.records),
          cell: (row) => formatShare(row.skipped, row.records),
        },
      ]}
    />
  );
}

/** Shows nothing if no exemption has covered a violation. */
export function ExemptTable({
  rows,
  window,
}: {
  rows: ExemptViolations[];
  window: TimeWindow;
}): ReactNode {
  if (rows.length === 0) return null;
  return (
    <Table
      title="Exempt violations"
      note={`neither enforced nor alerted, in ${WINDOWS[window]}`}
      rows={rows}
      empty={null}
      columns={[
        { title: 'Check', value: (row) => row.check },
        OWNER,
        RULE,
        TOPICS,
        { title: 'Violations', numeric: true, value: (row) => row.violations },
        LAST,
      ]}
    />
  );
}

export function ChecksTable({ report, pageSize }: Props & { pageSize?: number }): ReactNode {
  const columns: (Column<CheckCounts> | false)[] = [
    {
      title: 'Check',
      value: (row) => `${row.check} ${row.message ?? ''}`,
      cell: ({ rule, check, message }) => (
        <>
          <Link to={urlWithParameters({ rule, check, tab: 'records' })}>{check}</Link>
          <div className="muted small">{message}</div>
        </>
      ),
    },
    {
      title: 'Reason',
      value: (row) => row.reason,
      cell: (row) => <StatusBadge tone="neutral">{row.reason}</StatusBadge>,
    },
    RULE,
    TOPICS,
    report.owners.length > 1 && { title: 'Owners', numeric: true, value: (row) => row.owners },
    {
      title: 'Violations',
      numeric: true,
      value: (row) => row.violations,
      cell: (row) => <ProblemCount count={row.violations} />,
    },
    rateColumn((row) => row.violations),
    LAST,
  ];
  const none = report.exempt.length > 0 ? 'Only exempt checks have' : 'No check has';
  const empty = report.totals?.records ? (
    <Empty tone="good" title={`${none} failed in ${WINDOWS[report.window]}`} />
  ) : (
    <NoRecords report={report} />
  );
  return (
    <div className="stack">
      <Table
        title="Failing checks"
        rows={report.checks}
        columns={columns}
        empty={empty}
        pageSize={pageSize}
      />
      <ExemptTable rows={report.exempt} window={report.window} />
      <SkippedTable checks={report.skippedChecks} window={report.window} />
    </div>
  );
}

const PROXY_STATES = {
  reporting: <StatusBadge tone="good">Reporting</StatusBadge>,
  stopped: <StatusBadge tone="neutral">Shut down</StatusBadge>,
  silent: <StatusBadge tone="warn">Silent</StatusBadge>,
};

export function ProxiesTable({ report }: Props): ReactNode {
  const columns: Column<ProxyReport>[] = [
    { title: 'Host', value: (row) => row.host },
    { title: 'Zone', value: (row) => row.facility || null },
    { title: 'State', value: (row) => row.state, cell: (row) => PROXY_STATES[row.state] },
    {
      title: 'Revision of rules',
      value: (row) => row.revision,
      cell: (row) => <code>{row.revision}</code>,
    },
    {
      title: 'Last report',
      numeric: true,
      value: (row) => row.lastReportAt,
      cell: (row) => <Ago time={row.lastReportAt} />,
    },
  ];
  // The API sorts proxies by the time of their last report, so its order changes at every refresh.
  const rows = report.proxies.toSorted((a, b) =>
    (a.state + a.host + a.incarnation).localeCompare(b.state + b.host + b.incarnation),
  );
  return <Table title="Proxies" rows={rows} columns={columns} empty={null} />;
}
