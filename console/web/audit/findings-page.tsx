import type { Finding } from '@kafka-gatekeeper/ledger/view';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/client.ts';
import { Empty, Page } from '../ui/blocks.tsx';
import { formatOffsets, plural } from '../ui/format.ts';
import { IconFlag } from '../ui/icons.ts';
import { Ago } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { paths } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';
import { FindingStatus } from './verdicts.tsx';

export function findingTitle({ begin, end, verdict }: Finding): string {
  return `${plural(end - begin, 'offset')} ${verdict}`;
}

const COLUMNS: Column<Finding>[] = [
  {
    title: 'Finding',
    value: findingTitle,
    cell: (row) => (
      <Link className="nowrap" to={paths.finding(row.id)}>
        {findingTitle(row)}
      </Link>
    ),
  },
  { title: 'State', value: (row) => row.state, cell: (row) => <FindingStatus state={row.state} /> },
  { title: 'Topic', value: (row) => row.topic },
  { title: 'Partition', numeric: true, value: (row) => row.partition },
  { title: 'Offsets', numeric: true, value: (row) => row.begin, cell: formatOffsets },
  { title: 'Consumer group', value: (row) => row.group ?? 'All groups' },
  { title: 'Cause', value: (row) => row.reason },
  { title: 'Owner', value: (row) => row.owner },
  {
    title: 'Found',
    numeric: true,
    value: (row) => row.foundAt,
    cell: (row) => <Ago time={row.foundAt} />,
  },
];

interface FindingsProps {
  title: string;
  findings: readonly Finding[];
  pageSize?: number;
  empty?: ReactNode;
}

export function FindingsTable({ title, findings, pageSize, empty }: FindingsProps): ReactNode {
  const rows = findings.toSorted((a, b) => Number(b.state === 'open') - Number(a.state === 'open'));
  return <Table title={title} rows={rows} columns={COLUMNS} pageSize={pageSize} empty={empty} />;
}

export function FindingsPage(): ReactNode {
  const query = useApi('/audit/findings');
  return (
    <Page
      title="Findings"
      about="Records that did not arrive. A finding alerts its owner until it is acknowledged."
    >
      <Loaded query={query} what="The list of findings">
        {({ findings, policies }) => (
          <FindingsTable
            title="All findings"
            findings={findings}
            empty={
              policies > 0 ? (
                <Empty tone="good" title="The audit has found nothing" />
              ) : (
                <Empty icon={IconFlag} title="No topic is audited">
                  Findings need an AuditPolicy.
                </Empty>
              )
            }
          />
        )}
      </Loaded>
    </Page>
  );
}
