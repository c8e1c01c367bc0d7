import type { ReactNode } from 'react';
import type { LoggedChange } from '@kafka-gatekeeper/stored/console-journal';
import { useApi } from '../api/client.ts';
import { Empty, Page } from '../ui/blocks.tsx';
import { formatMoment } from '../ui/format.ts';
import { IconHistory } from '../ui/icons.ts';
import { StatusBadge } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Table, type Column } from '../ui/table.tsx';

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

export function ChangesPage(): ReactNode {
  const query = useApi('/changes');
  return (
    <Page
      title="Change log"
      about="Every change made through this console or its API, and who made it."
    >
      <Loaded query={query} what="The change log">
        {({ changes }) => (
          <Table
            title="Changes"
            rows={changes}
            columns={COLUMNS}
            empty={<Empty icon={IconHistory} title="Nobody has changed anything yet" />}
          />
        )}
      </Loaded>
    </Page>
  );
}
