import type { LoggedRead } from '@kafka-gatekeeper/stored/console-journal';
import type { ReactNode } from 'react';
import { useApi } from '../api/client.ts';
import { Empty } from '../ui/blocks.tsx';
import { formatMoment } from '../ui/format.ts';
import { IconHistory } from '../ui/icons.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Table, type Column } from '../ui/table.tsx';

const COLUMNS: Column<LoggedRead>[] = [
  {
    title: 'When',
    value: ({ at }) => at,
    cell: ({ at }) => <span className="nowrap">{formatMoment(at)}</span>,
  },
  { title: 'Who', value: ({ by }) => by },
  { title: 'Topic', value: ({ topic }) => topic },
  { title: 'Purpose', value: ({ purpose }) => purpose },
  { title: 'Range', value: ({ range }) => range },
  {
    title: 'Filter',
    value: ({ filter }) => filter ?? null,
    cell: ({ filter }) => filter && <code className="wrap">{filter}</code>,
  },
];

export function ReadsLog(): ReactNode {
  return (
    <Loaded query={useApi('/reads')} what="The log of reads">
      {({ reads }) => (
        <Table
          title="Reads"
          rows={reads}
          columns={COLUMNS}
          empty={<Empty icon={IconHistory} title="Nobody has read any records yet" />}
        />
      )}
    </Loaded>
  );
}
