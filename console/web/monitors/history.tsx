/** The figures of one series: drawn against their band, and listed. */
import type { OffsetRange, PastWindow } from '@kafka-gatekeeper/monitors/view';
import type { ReactNode } from 'react';
import type { ShownSeries } from '../../server/monitors/schemas.ts';
import { Card, Empty } from '../ui/blocks.tsx';
import { formatCount, formatMoment, formatOffsets, NO_VALUE } from '../ui/format.ts';
import { IconChartHistogram, IconLock } from '../ui/icons.ts';
import { StatusBadge } from '../ui/indicators.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { BandChart } from './band-chart.tsx';
import { formatBand, formatFigure, KINDS } from './kinds.ts';
import { StateBadge } from './states.tsx';

interface Props {
  series: ShownSeries;
}

const LEGEND = (
  <span className="legend">
    <span className="swatch" data-part="seen">
      Seen
    </span>
    <span className="swatch" data-part="band">
      Expected
    </span>
    <span className="swatch" data-part="failing">
      Failing
    </span>
  </span>
);

function whoSees(groups: readonly string[]): string {
  if (groups.length === 0) return 'Only admins see these figures';
  const noun = groups.length === 1 ? 'group' : 'groups';
  return `Only admins and the owner's team (${noun} ${groups.join(', ')}) see these figures`;
}

export function Picture({ series: { kind, hidden, windows } }: Props): ReactNode {
  const title = KINDS[kind].measure;
  if (hidden) {
    return (
      <Card title={title}>
        <Empty icon={IconLock} title={whoSees(hidden.groups)}>
          They are made of the values in records.
        </Empty>
      </Card>
    );
  }
  if (windows.some(({ value }) => value !== null)) {
    return (
      <Card title={title} tools={LEGEND}>
        <BandChart kind={kind} windows={windows} />
      </Card>
    );
  }
  return (
    <Card title={title}>
      <Empty icon={IconChartHistogram} title="There is nothing to draw yet" />
    </Card>
  );
}

export function WindowsTable({ series: { kind, hidden, windows } }: Props): ReactNode {
  if (windows.length === 0) return null;
  const columns: (Column<PastWindow> | false)[] = [
    {
      title: 'Start',
      cell: ({ start }) => <span className="nowrap">{formatMoment(start)}</span>,
    },
    {
      title: 'Result',
      value: ({ state }) => ({ ok: 'Healthy', failing: 'Failing', unjudged: 'Not judged' })[state],
      cell: ({ state }) =>
        state === 'unjudged' ? (
          <StatusBadge tone="neutral">Not judged</StatusBadge>
        ) : (
          <StateBadge state={state} />
        ),
    },
    !hidden && {
      title: 'Seen',
      numeric: true,
      value: ({ value }) => value,
      cell: ({ value }) => formatFigure(kind, value),
    },
    !hidden && { title: 'Expected', numeric: true, cell: (window) => formatBand(kind, window) },
  ];
  return (
    <Table
      title="Windows"
      rows={windows.toReversed()}
      columns={columns}
      pageSize={10}
      empty={null}
    />
  );
}

export function OffsetsTable({ series: { kind, offsets } }: Props): ReactNode {
  if (offsets.length === 0) return null;
  const columns: (Column<OffsetRange> | false)[] = [
    { title: 'Partition', value: ({ partition }) => partition },
    { title: 'Offsets', value: ({ begin }) => begin, cell: formatOffsets },
    kind === 'unique' && {
      title: 'The same key came first at',
      cell: ({ first }) =>
        first ? `Partition ${first.partition}, offset ${formatCount(first.offset)}` : NO_VALUE,
    },
  ];
  const hasRanges = offsets.some(({ begin, end }) => end - begin > 1);
  return (
    <Table
      title="Where to look"
      note={hasRanges ? 'a range may hold other records too' : undefined}
      rows={offsets}
      columns={columns}
      pageSize={5}
      empty={null}
    />
  );
}
