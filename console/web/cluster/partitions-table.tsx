import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { HealthCounts, Partition } from '../../server/cluster/schemas.ts';
import { Empty } from '../ui/blocks.tsx';
import { formatBytes, formatCount } from '../ui/format.ts';
import { paths } from '../ui/location.ts';
import { Status, type Tone } from '../ui/marks.tsx';
import { Table, type Column } from '../ui/table.tsx';

/** Worst first. */
const HEALTH: Record<Partition['health'], [Tone, string]> = {
  offline: ['bad', 'Offline'],
  'under-replicated': ['warn', 'Under-replicated'],
  moving: ['info', 'Moving'],
  healthy: ['good', 'Healthy'],
};

const ROLE_TONES = {
  leader: 'neutral',
  'in sync': 'neutral',
  joining: 'info',
  leaving: 'neutral',
  staying: 'neutral',
  'out of sync': 'bad',
} as const;
type Role = keyof typeof ROLE_TONES;

export function Replica({ id, role }: { id: number; role: Role }): ReactNode {
  const label = `Broker ${id}, ${role}`;
  return (
    <Link
      to={paths.broker(id)}
      className="replica"
      data-role={role}
      data-tone={ROLE_TONES[role]}
      title={label}
      aria-label={label}
    >
      {id}
    </Link>
  );
}

export function RoleLegend({ roles }: { roles: readonly Role[] }): ReactNode {
  return (
    <span className="row roles" aria-hidden>
      {roles.map((role) => (
        <span key={role} className="replica" data-role={role} data-tone={ROLE_TONES[role]}>
          {role}
        </span>
      ))}
    </span>
  );
}

function roleOf(id: number, { leader, inSync, adding, removing }: Partition): Role {
  if (id === leader) return 'leader';
  if (adding.includes(id)) return 'joining';
  if (!inSync.includes(id)) return 'out of sync';
  return removing.includes(id) ? 'leaving' : 'in sync';
}

export function HealthSummary({
  counts: { offline, underReplicated, moving },
}: {
  counts: HealthCounts;
}): ReactNode {
  return (
    <span className="row">
      {offline > 0 && <Status tone="bad">{formatCount(offline)} offline</Status>}
      {underReplicated > 0 && (
        <Status tone="warn">{formatCount(underReplicated)} under-replicated</Status>
      )}
      {moving > 0 && <Status tone="info">{formatCount(moving)} moving</Status>}
      {offline + underReplicated + moving === 0 && <Status tone="good">Healthy</Status>}
    </span>
  );
}

interface PartitionsProps<Row> {
  title: string;
  partitions: readonly Row[];
  /** For the partitions of one topic, which need not name it. */
  ofOneTopic?: boolean;
  more?: Column<Row>[];
}

export function PartitionsTable<Row extends Partition>({
  title,
  partitions,
  ofOneTopic,
  more = [],
}: PartitionsProps<Row>): ReactNode {
  const order = Object.keys(HEALTH);
  const rows = partitions.toSorted((a, b) => order.indexOf(a.health) - order.indexOf(b.health));
  const columns: (Column<Row> | false)[] = [
    !ofOneTopic && {
      title: 'Topic',
      value: (row) => row.topic,
      cell: ({ topic }) => <Link to={paths.topic(topic)}>{topic}</Link>,
    },
    { title: 'Partition', value: (row) => row.partition },
    {
      title: 'State',
      value: (row) => row.health,
      cell: ({ health }) => <Status tone={HEALTH[health][0]}>{HEALTH[health][1]}</Status>,
    },
    {
      title: 'Leader',
      value: (row) => row.leader,
      cell: ({ leader, replicas }) =>
        leader === null ? (
          <span className="toned" data-tone="bad">
            None
          </span>
        ) : (
          <>
            {leader}
            {leader !== replicas[0] && <span className="aside"> prefers {replicas[0]}</span>}
          </>
        ),
    },
    {
      title: 'Replicas',
      cell: (row) => (
        <span className="row">
          {row.replicas.map((id) => (
            <Replica key={id} id={id} role={roleOf(id, row)} />
          ))}
        </span>
      ),
    },
    {
      title: 'In sync',
      numeric: true,
      value: (row) => row.inSync.length,
      cell: (row) => `${row.inSync.length} of ${row.replicas.length}`,
    },
    {
      title: 'Size',
      numeric: true,
      value: (row) => row.bytes,
      cell: (row) => formatBytes(row.bytes),
    },
    ...more,
  ];
  const roles: Role[] = ['leader', 'in sync', 'out of sync'];
  if (rows.some(({ adding, removing }) => adding.length + removing.length > 0))
    roles.push('joining', 'leaving');
  return (
    <Table
      title={title}
      rows={rows}
      columns={columns}
      tools={rows.length > 0 && <RoleLegend roles={roles} />}
      empty={<Empty title="No partition is here" />}
    />
  );
}
