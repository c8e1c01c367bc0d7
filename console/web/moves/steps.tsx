import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { MoveSummary, MoveStep } from '../../server/cluster/moves/schemas.ts';
import { ReplicaBadge, RoleLegend } from '../cluster/partitions-table.tsx';
import { formatBytes } from '../ui/format.ts';
import { StatusBadge, type Tone } from '../ui/indicators.tsx';
import { paths } from '../ui/location.ts';
import type { Column } from '../ui/table.tsx';

export const STEP_COLUMNS: Column<MoveStep>[] = [
  {
    title: 'Topic',
    value: (row) => row.topic,
    cell: ({ topic }) => <Link to={paths.topic(topic)}>{topic}</Link>,
  },
  { title: 'Partition', value: (row) => row.partition },
  {
    title: 'From',
    cell: ({ from, to }) => (
      <span className="row">
        {from.map((id) => (
          <ReplicaBadge key={id} id={id} role={to.includes(id) ? 'staying' : 'leaving'} />
        ))}
      </span>
    ),
  },
  {
    title: 'To',
    cell: ({ from, to }) => (
      <span className="row">
        {to.map((id) => (
          <ReplicaBadge key={id} id={id} role={from.includes(id) ? 'staying' : 'joining'} />
        ))}
      </span>
    ),
  },
  {
    title: 'To copy',
    numeric: true,
    value: (row) => row.bytesToCopy,
    cell: (row) => formatBytes(row.bytesToCopy),
  },
];

export const STEP_LEGEND = <RoleLegend roles={['staying', 'leaving', 'joining']} />;

const STATES: Record<MoveSummary['state'], [Tone, string]> = {
  starting: ['info', 'Starting'],
  running: ['info', 'Running'],
  cancelling: ['warn', 'Cancelling'],
  completed: ['good', 'Completed'],
  cancelled: ['neutral', 'Cancelled'],
  failed: ['bad', 'Failed'],
};

export function MoveStatus({ move }: { move: MoveSummary }): ReactNode {
  const { state, partitionsBlocked } = move;
  if (state === 'running' && partitionsBlocked > 0)
    return <StatusBadge tone="bad">Blocked</StatusBadge>;
  return <StatusBadge tone={STATES[state][0]}>{STATES[state][1]}</StatusBadge>;
}

/**
 * A move's progress from 0 to 1, by bytes, or by partitions if there are no known bytes to copy. It
 * is 1 only when every partition has moved.
 */
export function shareDone({
  bytesCopied,
  bytesToCopy,
  partitionsDone,
  partitionCount,
}: MoveSummary): number {
  if (partitionsDone === partitionCount) return 1;
  return Math.min(0.99, bytesToCopy ? bytesCopied / bytesToCopy : partitionsDone / partitionCount);
}

export function formatThrottle(rate: number | null): string {
  return rate === null ? 'None' : `${formatBytes(rate)}/s`;
}
