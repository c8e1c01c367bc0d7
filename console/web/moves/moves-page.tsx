import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import type { MoveSummary } from '../../server/cluster/moves/schemas.ts';
import { useApi } from '../api/client.ts';
import { Empty, Page } from '../ui/blocks.tsx';
import { formatBytes, formatCount } from '../ui/format.ts';
import { AdminButton } from '../ui/forms.tsx';
import { IconArrowsExchange, IconRoute } from '../ui/icons.ts';
import { Ago, Meter } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { paths } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';
import { formatThrottle, MoveStatus, shareDone } from './steps.tsx';

const COLUMNS: Column<MoveSummary>[] = [
  {
    title: 'Move',
    value: (row) => row.title,
    cell: ({ id, title }) => <Link to={paths.move(id)}>{title}</Link>,
  },
  { title: 'State', value: (row) => row.state, cell: (row) => <MoveStatus move={row} /> },
  {
    title: 'Progress',
    numeric: true,
    value: shareDone,
    cell: (row) => (
      <>
        {Math.floor(100 * shareDone(row))}%
        <Meter share={shareDone(row)} tone="info" />
      </>
    ),
  },
  {
    title: 'Partitions arrived',
    numeric: true,
    value: (row) => row.partitionsDone,
    cell: (row) => `${formatCount(row.partitionsDone)} of ${formatCount(row.partitionCount)}`,
  },
  {
    title: 'To copy',
    numeric: true,
    value: (row) => row.bytesToCopy,
    cell: (row) => formatBytes(row.bytesToCopy),
  },
  {
    title: 'Throttle',
    numeric: true,
    value: (row) => row.throttle,
    cell: (row) => formatThrottle(row.throttle),
  },
  { title: 'By', value: (row) => row.startedBy },
  {
    title: 'Started',
    numeric: true,
    value: (row) => row.startedAt,
    cell: (row) => <Ago time={row.startedAt} />,
  },
];

export function MovesPage(): ReactNode {
  const query = useApi('/moves');
  const navigate = useNavigate();
  const plan = (
    <AdminButton
      leftSection={<IconRoute size={16} aria-hidden />}
      onClick={() => void navigate('/moves/new')}
    >
      Plan a move
    </AdminButton>
  );
  return (
    <Page title="Moves" about="Partitions on their way from broker to broker." actions={plan}>
      <Loaded query={query} what="The list of moves">
        {({ moves }) => (
          <Table
            title="Recent moves"
            rows={moves}
            columns={COLUMNS}
            empty={
              <Empty icon={IconArrowsExchange} title="No moves yet">
                Drain a broker, even out the load, or place replicas by hand. You see what would be
                copied before anything moves.
              </Empty>
            }
          />
        )}
      </Loaded>
    </Page>
  );
}
