import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { HealthCounts, PartitionInfo } from '../../server/cluster/schemas.ts';
import { Empty } from '../ui/blocks.tsx';
import { formatBytes, formatCount } from '../ui/format.ts';
import { StatusBadge, type Tone } from '../ui/indicators.tsx';
import { paths } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';

/** The table sorts partitions in the order of these keys, so the worst come first. */
const HEALTH: Record<PartitionInfo['health'], [Tone, string]> = {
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
type ReplicaRole = keyof typeof ROLE_TONES;

export function ReplicaBadge({ id, role }: { id: number; role: ReplicaRole }): ReactNode {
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

export function RoleLegend({ roles }: { roles: readonly ReplicaRole[] }): ReactNode {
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

function roleOf(id: number, { leader, inSync, adding, removing }: PartitionInfo): ReplicaRole {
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
      {offline > 0 && <StatusBadge tone="bad">{formatCount(offline)} offline</StatusBadge>}
      {underReplicated > 0 && (
        <StatusBadge tone="warn">{formatCount(underReplicated)} under-replicated</StatusBadge>
      )}
      {moving > 0 && <StatusBadge tone="info">{formatCount(moving)} moving</StatusBadge>}
      {offline + underReplicated + moving === 0 && <StatusBadge tone="good">Healthy</StatusBadge>}
    </span>
  );
}

interface PartitionsProps<Row> {
  title: string;
  partitions: readonly Row[];
  /** Whether all partitions are of one topic, in which case the topic column is left out. */
  ofOneTopic?: boolean;
  more?: Column<Row>[];
}

export function PartitionsTable<Row extends PartitionInfo>({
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
      cell: ({ health }) => <StatusBadge tone={HEALTH[health][0]}>{HEALTH[health][1]}</StatusBadge>,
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
            <ReplicaBadge key={id} id={id} role={roleOf(id, row)} />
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
  const roles: ReplicaRole[] = ['leader', 'in sync', 'out of sync'];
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
