import { use, type ReactNode } from 'react';
import type { LoggedChange } from '@kafka-gatekeeper/stored/console-journal';
import { useApi } from '../api/client.ts';
import { SessionContext } from '../api/session.ts';
import { Empty, Page, Tabs } from '../ui/blocks.tsx';
import { formatMoment } from '../ui/format.ts';
import { IconHistory } from '../ui/icons.ts';
import { StatusBadge } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { ReadsLog } from './reads-log.tsx';

const COLUMNS: Column<LoggedChange>[] = [
  {
    title: 'When',
    value: ({ at }) => at,
    cell: ({ at }) => <span className="nowrap">{formatMoment(at)}</span>,
  },
  { title: 'Who', value: ({ by }) => by },
  {
    title: 'Change',
    value: ({ description }) => description,
    cell: ({ description, error }) => (
      <>
        {description}
        {error && <div className="muted small">{error}</div>}
      </>
    ),
  },
  {
    title: 'Result',
    value: ({ error }) => (error ? 'Failed' : 'Done'),
    cell: ({ error }) =>
      error ? (
        <StatusBadge tone="bad">Failed</StatusBadge>
      ) : (
        <StatusBadge tone="good">Done</StatusBadge>
      ),
  },
];

function Changes(): ReactNode {
  return (
    <Loaded query={useApi('/changes')} what="The change log">
      {({ changes }) => (
        <Table
          title="Changes"
          rows={changes}
          columns={COLUMNS}
          empty={<Empty icon={IconHistory} title="Nobody has changed anything yet" />}
        />
      )}
    </Loaded>
  );
}

export function ChangesPage(): ReactNode {
  const isAdmin = use(SessionContext).user?.role === 'admin';
  return (
    <Page
      title="Change log"
      about="Every change made through this console or its API, and who made it."
    >
      {isAdmin ? (
        <Tabs
          tabs={{
            changes: ['Changes', <Changes key="changes" />],
            reads: ['Reads of records', <ReadsLog key="reads" />],
          }}
        />
      ) : (
        <Changes />
      )}
    </Page>
  );
}
