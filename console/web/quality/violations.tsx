import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ShownSample } from '../../server/quality/sample-schemas.ts';
import { useApi } from '../api/client.ts';
import { tracePath } from '../records/paths.ts';
import { ActionStatus } from '../rules/action-status.tsx';
import { Empty } from '../ui/blocks.tsx';
import { formatBytes, formatCount } from '../ui/format.ts';
import { Ago, ViolationText } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { paths, useSetParameters, useParameter } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';
import { useWindow } from './window.tsx';

/** Shows the URL parameter `name` as a chip. A click removes it, and the one named by `also`. */
export function FilterChip({ name, also }: { name: string; also?: string }): ReactNode {
  const value = useParameter(name);
  const setParameters = useSetParameters();
  if (value === undefined) return null;
  return (
    <Button
      variant="default"
      size="compact-sm"
      radius="xl"
      fw={500}
      rightSection="×"
      aria-label={`Remove the filter ${name}: ${value}`}
      onClick={() => setParameters({ [name]: undefined, [also ?? name]: undefined })}
    >
      {name}: {value}
    </Button>
  );
}

function whyHidden({ reason, groups }: NonNullable<ShownSample['hidden']>): string {
  if (reason === 'no-rule') return 'No rule in force allows a sample of this record.';
  if (groups.length === 0) return 'Only admins see its contents.';
  const noun = groups.length === 1 ? 'group' : 'groups';
  return `Only admins and the owner's team (${noun} ${groups.join(', ')}) see its contents.`;
}

function RecordViolations({
  record: { violations, contents, hidden },
}: {
  record: ShownSample;
}): ReactNode {
  return (
    <>
      {violations.map(({ check, message }, index) => (
        <div key={index}>
          <ViolationText check={check} message={message} />
        </div>
      ))}
      {contents && (
        <pre>
          {contents.text}
          {contents.cut && <span className="muted"> … cut from {formatBytes(contents.bytes)}</span>}
        </pre>
      )}
      {hidden && <div className="muted">{whyHidden(hidden)}</div>}
    </>
  );
}

export function RecentViolations({ owner }: { owner?: string }): ReactNode {
  const [topic, rule, check] = [useParameter('topic'), useParameter('rule'), useParameter('check')];
  const window = useWindow();
  const query = useApi('/quality/violations', { query: { window, owner, topic, rule, check } });
  const ownerOf = ({ violations }: ShownSample): string => violations[0]?.owner ?? '';
  const columns: (Column<ShownSample> | false)[] = [
    { title: 'When', value: (row) => row.time, cell: (row) => <Ago time={row.time} /> },
    owner === undefined && {
      title: 'Owner',
      value: ownerOf,
      cell: (row) => <Link to={paths.owner(ownerOf(row))}>{ownerOf(row)}</Link>,
    },
    {
      title: 'What is wrong',
      value: (row) =>
        row.violations.map((each) => `${each.check} ${each.message}`).join(' ') +
        (row.contents?.text ?? ''),
      cell: (row) => <RecordViolations record={row} />,
    },
    {
      title: 'Topic',
      value: (row) => row.topic,
      cell: (row) => <Link to={paths.topic(row.topic)}>{row.topic}</Link>,
    },
    { title: 'Partition', numeric: true, value: (row) => row.partition },
    {
      title: 'Offset',
      numeric: true,
      value: (row) => row.offset,
      cell: ({ offset, refused }) =>
        offset === null ? (
          <span className="muted">{refused ? 'not stored' : 'unconfirmed'}</span>
        ) : (
          formatCount(offset)
        ),
    },
    {
      title: 'Client',
      value: (row) => row.clientId,
      cell: ({ clientId }) => (
        <span className="clipped" title={clientId ?? undefined}>
          {clientId}
        </span>
      ),
    },
    {
      title: 'Action',
      value: (row) => row.action,
      cell: (row) => <ActionStatus action={row.action} />,
    },
    {
      title: 'Record',
      cell: ({ topic: name, partition, offset }) =>
        offset !== null && <Link to={tracePath(name, { partition, offset })}>Trace</Link>,
    },
  ];
  return (
    <Loaded query={query} what="The list of violations" quiet>
      {({ records }) => (
        <Table
          title="Recent violations"
          note="a sample"
          rows={records}
          columns={columns}
          pageSize={10}
          tools={<FilterChip name="check" also="rule" />}
          empty={<Empty title="No bad record to show" />}
        />
      )}
    </Loaded>
  );
}
