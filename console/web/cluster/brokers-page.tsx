import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import type { BrokerInfo } from '../../server/cluster/schemas.ts';
import { useApi } from '../api/client.ts';
import { Page, Stat, Stats } from '../ui/blocks.tsx';
import { formatBytes, formatCount } from '../ui/format.ts';
import { AdminButton } from '../ui/forms.tsx';
import { Meter, StatusBadge, ProblemCount } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { paths, useSetParameters, useParameter } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';
import { ElectionDialog } from './election-dialog.tsx';
import { PartitionsTable } from './partitions-table.tsx';

function columnsFor(brokers: readonly BrokerInfo[]): Column<BrokerInfo>[] {
  const load = (title: string, key: 'leaders' | 'replicas' | 'bytes'): Column<BrokerInfo> => {
    const most = Math.max(1, ...brokers.map((each) => each[key] ?? 0));
    const format = key === 'bytes' ? formatBytes : formatCount;
    return {
      title,
      numeric: true,
      value: (row) => row[key],
      cell: (row) => (
        <>
          {format(row[key])}
          <Meter share={(row[key] ?? 0) / most} tone="info" />
        </>
      ),
    };
  };
  return [
    {
      title: 'Broker',
      value: (row) => row.id,
      cell: ({ id }) => (
        <Link className="nowrap" to={paths.broker(id)}>
          Broker {id}
        </Link>
      ),
    },
    {
      title: 'State',
      value: ({ online }) => (online ? 'Online' : 'Down'),
      cell: ({ online }) =>
        online ? (
          <StatusBadge tone="good">Online</StatusBadge>
        ) : (
          <StatusBadge tone="bad">Down</StatusBadge>
        ),
    },
    { title: 'Rack', value: (row) => row.rack },
    { title: 'Address', value: (row) => row.address },
    load('Leads', 'leaders'),
    load('Holds', 'replicas'),
    {
      title: 'Out of sync',
      numeric: true,
      value: (row) => row.outOfSync,
      cell: (row) => <ProblemCount count={row.outOfSync} />,
    },
    load('Size', 'bytes'),
    {
      title: 'Disk free',
      numeric: true,
      value: (row) => row.freeBytes,
      cell: (row) => formatBytes(row.freeBytes),
    },
  ];
}

function UnhealthyPartitions(): ReactNode {
  const query = useApi('/partitions', { query: { unhealthy: 'true' } });
  return (
    <Loaded query={query} what="The list of partitions" quiet>
      {({ partitions }) =>
        partitions.length > 0 && (
          <PartitionsTable title="Partitions to watch" partitions={partitions} />
        )
      }
    </Loaded>
  );
}

export function BrokersPage(): ReactNode {
  const query = useApi('/cluster');
  const setParameters = useSetParameters();
  const navigate = useNavigate();
  const dialog = useParameter('dialog');
  const actions = (
    <>
      <AdminButton variant="default" onClick={() => setParameters({ dialog: 'elect' })}>
        Elect preferred leaders
      </AdminButton>
      <AdminButton onClick={() => void navigate('/moves/new?tab=balance')}>
        Even out the load
      </AdminButton>
    </>
  );
  return (
    <Page
      title="Brokers"
      about={query.data?.clusterId && `Cluster ${query.data.clusterId}`}
      actions={query.data && actions}
    >
      <Loaded query={query} what="The state of the cluster">
        {({
          brokers,
          topics,
          partitions,
          underReplicated,
          offline,
          moving,
          notOnPreferredLeader,
        }) => {
          const online = brokers.filter((each) => each.online).length;
          return (
            <>
              <Stats>
                <Stat
                  label="Brokers online"
                  value={`${online} of ${brokers.length}`}
                  tone={online < brokers.length && 'bad'}
                />
                <Stat label="Topics" value={formatCount(topics)} />
                <Stat label="Partitions" value={formatCount(partitions)} />
                <Stat label="Offline" value={formatCount(offline)} tone={offline > 0 && 'bad'} />
                <Stat
                  label="Under-replicated"
                  value={formatCount(underReplicated)}
                  tone={underReplicated > 0 && 'warn'}
                />
                <Stat label="Leaders to elect" value={formatCount(notOnPreferredLeader)} />
              </Stats>
              <Table
                title="All brokers"
                rows={brokers}
                columns={columnsFor(brokers)}
                empty={null}
              />
              {offline + underReplicated + moving > 0 && <UnhealthyPartitions />}
              {dialog === 'elect' && <ElectionDialog due={notOnPreferredLeader} />}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
