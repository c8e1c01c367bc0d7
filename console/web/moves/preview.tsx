import { Button, Checkbox } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { BrokerLoad, NewMove, MovePlan } from '../../server/cluster/moves/schemas.ts';
import { send, useChange } from '../api/client.ts';
import { Card, Empty, Notice } from '../ui/blocks.tsx';
import { formatBytes, formatCount, formatDuration, plural } from '../ui/format.ts';
import { errorAt, OtherError } from '../ui/forms.tsx';
import { paths } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';
import { STEP_COLUMNS, STEP_LEGEND } from './steps.tsx';
import { bytesPerSecond, ThrottleField } from './throttle-field.tsx';

function loadColumn(title: string, key: keyof BrokerLoad): Column<MovePlan['brokers'][number]> {
  const format = key === 'bytes' ? formatBytes : formatCount;
  return {
    title,
    numeric: true,
    value: ({ after }) => after[key],
    cell: ({ before, after }) =>
      before[key] === after[key] ? (
        format(after[key])
      ) : (
        <>
          <span className="muted">{format(before[key])} →</span>{' '}
          <strong>{format(after[key])}</strong>
        </>
      ),
  };
}

/**
 * The most bytes that any one broker receives. The throttle applies to each broker, so this decides
 * how long the move takes.
 */
function mostReceived({ partitions }: MovePlan): number {
  const received = new Map<number, number>();
  for (const { from, to, bytesToCopy } of partitions) {
    const added = to.filter((id) => !from.includes(id));
    for (const id of added)
      received.set(id, (received.get(id) ?? 0) + (bytesToCopy ?? 0) / added.length);
  }
  return Math.max(0, ...received.values());
}

function BrokersAfterwards({ plan }: { plan: MovePlan }): ReactNode {
  return (
    <Table
      title="Brokers afterwards"
      rows={plan.brokers}
      pageSize={6}
      empty={null}
      columns={[
        { title: 'Broker', value: (row) => String(row.id) },
        { title: 'Rack', value: (row) => row.rack },
        loadColumn('Leads', 'leaders'),
        loadColumn('Holds', 'replicas'),
        loadColumn('Size', 'bytes'),
      ]}
    />
  );
}

export function Preview({ plan, title }: { plan: MovePlan; title: string }): ReactNode {
  const navigate = useNavigate();
  const [rate, setRate] = useState('50');
  const [unlimited, setUnlimited] = useState(false);
  const throttle = unlimited ? null : bytesPerSecond(rate);
  const partitions = plan.partitions.map(
    ({ topic, partition, from, to }): NewMove['partitions'][number] => ({
      topic,
      partition,
      from,
      to,
    }),
  );
  const start = useChange(
    () => send('POST /moves', { body: { title, partitions, throttle } }),
    ({ id }) => void navigate(paths.move(id)),
  );
  const warnings = plan.warnings.map((warning) => (
    <Notice key={warning} tone="warn" title={warning} />
  ));
  if (plan.partitions.length === 0) {
    return (
      <>
        {warnings}
        <div className="card">
          <Empty title="Nothing to move">
            The replicas that can move are already where this goal wants them.
          </Empty>
        </div>
      </>
    );
  }
  const shortestMs = throttle ? (1000 * mostReceived(plan)) / throttle : 0;
  return (
    <>
      {warnings}
      <div className="columns">
        <Card title="Preview">
          <form
            className="card-body stack"
            onSubmit={(event) => {
              event.preventDefault();
              start.mutate();
            }}
          >
            <p role="status">
              <strong>{plural(plan.partitions.length, 'partition')}</strong> would move, with{' '}
              <strong>
                {plan.bytesToCopy === null ? 'an unknown amount' : formatBytes(plan.bytesToCopy)}
              </strong>{' '}
              to copy.
              {shortestMs >= 1000 &&
                ` At this throttle, that takes about ${formatDuration(shortestMs)} or more.`}
            </p>
            <ThrottleField
              value={rate}
              onChange={setRate}
              disabled={unlimited}
              error={errorAt(start.error, 'throttle')}
            />
            <Checkbox
              label="Copy at full speed"
              checked={unlimited}
              onChange={() => setUnlimited(!unlimited)}
            />
            <OtherError error={start.error} fields={['throttle']} />
            <div>
              <Button type="submit" loading={start.isPending}>
                Start the move
              </Button>
            </div>
          </form>
        </Card>
        <BrokersAfterwards plan={plan} />
      </div>
      <Table
        title="Partitions to move"
        rows={plan.partitions}
        columns={STEP_COLUMNS}
        tools={STEP_LEGEND}
        empty={null}
      />
    </>
  );
}
