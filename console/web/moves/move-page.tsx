import { useState, type ReactNode } from 'react';
import type { MoveDetail } from '../../server/cluster/moves/schemas.ts';
import { send, useApi, useChange } from '../api/client.ts';
import { Card, Notice, Page, Stat, Stats } from '../ui/blocks.tsx';
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatMoment,
  formatNames,
  MIB,
} from '../ui/format.ts';
import { AdminButton, errorAt, FormDialog, useCloseDialog } from '../ui/forms.tsx';
import { Meter, StatusBadge, type Tone } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { useSetParameters, useParameter, useLastPathSegment } from '../ui/location.ts';
import { Table } from '../ui/table.tsx';
import { formatThrottle, MoveStatus, shareDone, STEP_COLUMNS, STEP_LEGEND } from './steps.tsx';
import { bytesPerSecond, ThrottleField } from './throttle-field.tsx';

type Props = { move: MoveDetail };
type Row = MoveDetail['partitions'][number];

function CancelDialog({ move }: Props): ReactNode {
  const change = useChange(
    () => send('POST /moves/{id}/cancel', { params: { id: move.id } }),
    useCloseDialog(),
  );
  return (
    <FormDialog
      title="Cancel this move?"
      action="Cancel the move"
      change={change}
      onSubmit={change.mutate}
    >
      <p>
        Partitions that have arrived stay where they are. The others go back to their old replicas,
        and the throttle is removed.
      </p>
    </FormDialog>
  );
}

function ThrottleDialog({ move }: Props): ReactNode {
  const [rate, setRate] = useState(String(Number((move.throttle! / MIB).toFixed(3))));
  const change = useChange(
    () =>
      send('PATCH /moves/{id}', {
        params: { id: move.id },
        body: { throttle: bytesPerSecond(rate) },
      }),
    useCloseDialog(),
  );
  return (
    <FormDialog
      title="Change the throttle"
      action="Save"
      change={change}
      fields={['throttle']}
      onSubmit={change.mutate}
    >
      <ThrottleField value={rate} onChange={setRate} error={errorAt(change.error, 'throttle')} />
    </FormDialog>
  );
}

/** Returns the brokers that are down among those to which a partition is still being moved. */
function useDownTargets({ endedAt, partitions }: MoveDetail): number[] {
  const brokers = useApi('/cluster').data?.brokers ?? [];
  const awaited = new Set(partitions.flatMap(({ done, to }) => (done || endedAt ? [] : to)));
  return brokers.filter(({ id, online }) => !online && awaited.has(id)).map(({ id }) => id);
}

function stateOfRow({ done, blocked }: Row, ended: boolean, waits: boolean): [Tone, string] {
  if (done) return ['good', 'Arrived'];
  if (ended) return ['neutral', 'Not moved'];
  if (blocked) return ['bad', 'Blocked'];
  return waits ? ['warn', 'Waiting'] : ['info', 'Copying'];
}

function BlockedNotices({ move }: Props): ReactNode {
  const blocked = move.partitions.filter((row) => row.blocked);
  return [...Map.groupBy(blocked, (row) => row.blocked)].map(([reason, rows]) => {
    const names = formatNames(rows.map((row) => `${row.topic}-${row.partition}`));
    return (
      <Notice key={reason} tone="bad" title={`Blocked: ${names}.`}>
        {reason}
      </Notice>
    );
  });
}

function Progress({ move }: Props): ReactNode {
  const { endedAt, throttle, throttledResources: left } = move;
  const removed = throttle !== null && endedAt !== undefined && left.length === 0;
  const down = useDownTargets(move);
  const waits = ({ done, from, to }: Row): boolean =>
    !done && down.some((id) => to.includes(id) && !from.includes(id));
  const stateOf = (row: Row): [Tone, string] => stateOfRow(row, endedAt !== undefined, waits(row));
  const copied = (row: Row): number | null => (waits(row) ? null : row.bytesCopied);
  return (
    <>
      {move.error && (
        <Notice tone="bad" title="The move failed.">
          {move.error}
        </Notice>
      )}
      <BlockedNotices move={move} />
      {down.map((id) => (
        <Notice key={id} tone="warn" title={`Broker ${id} is down.`}>
          Partitions that go to it may not arrive until it returns, and the progress leaves out what
          it has copied.
        </Notice>
      ))}
      {move.state === 'cancelled' && (
        <Notice tone="info" title={`Cancelled by ${move.cancelledBy}.`} />
      )}
      {endedAt !== undefined && left.length > 0 && (
        <Notice tone="warn" title={`The throttle is still set on ${left.slice(0, 5).join(', ')}.`}>
          The auditor keeps trying to remove it.
        </Notice>
      )}
      <Card
        title="Progress"
        note={`${Math.floor(100 * shareDone(move))}%`}
        tools={
          <span role="status">
            <MoveStatus move={move} />
          </span>
        }
      >
        <div className="card-body">
          <Meter wide share={shareDone(move)} tone={move.state === 'completed' ? 'good' : 'info'} />
        </div>
      </Card>
      <Stats>
        <Stat
          label="Partitions arrived"
          value={formatCount(move.partitionsDone)}
          note={`of ${formatCount(move.partitionCount)}`}
        />
        <Stat
          label="Copied"
          value={formatBytes(move.bytesCopied)}
          note={`of ${formatBytes(move.bytesToCopy)}`}
        />
        <Stat
          label="Throttle"
          value={removed ? 'Removed' : formatThrottle(throttle)}
          note={removed && `was ${formatThrottle(throttle)}`}
        />
        <Stat
          label={endedAt ? 'Took' : 'Running for'}
          value={formatDuration((endedAt ?? Date.now()) - move.startedAt)}
        />
      </Stats>
      <Table
        title="Partitions"
        rows={move.partitions.toSorted((a, b) => Number(a.done) - Number(b.done))}
        empty={null}
        tools={STEP_LEGEND}
        columns={[
          ...STEP_COLUMNS,
          {
            title: 'Copied',
            numeric: true,
            value: copied,
            cell: (row) => formatBytes(copied(row)),
          },
          {
            title: 'State',
            value: (row) => stateOf(row)[1],
            cell: (row) => <StatusBadge tone={stateOf(row)[0]}>{stateOf(row)[1]}</StatusBadge>,
          },
        ]}
      />
    </>
  );
}

export function MovePage(): ReactNode {
  const id = useLastPathSegment();
  const query = useApi('/moves/{id}', { params: { id }, refreshMs: 1500 });
  const setParameters = useSetParameters();
  const dialog = useParameter('dialog');
  const move = query.data;
  const running = move?.state === 'running';
  const actions = running && (
    <>
      {move.throttledResources.length > 0 && (
        <AdminButton variant="default" onClick={() => setParameters({ dialog: 'throttle' })}>
          Change the throttle
        </AdminButton>
      )}
      <AdminButton color="red.9" onClick={() => setParameters({ dialog: 'cancel' })}>
        Cancel
      </AdminButton>
    </>
  );
  return (
    <Page
      title={move?.title ?? 'Move'}
      parent={['Moves', '/moves']}
      about={move && `Started by ${move.startedBy} on ${formatMoment(move.startedAt)}.`}
      actions={actions}
    >
      <Loaded query={query} what="The progress of this move">
        {(loaded) => <Progress move={loaded} />}
      </Loaded>
      {running && dialog === 'cancel' && <CancelDialog move={move} />}
      {running && dialog === 'throttle' && <ThrottleDialog move={move} />}
    </Page>
  );
}
