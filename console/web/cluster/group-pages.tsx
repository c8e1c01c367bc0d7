import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { GroupInfo, GroupList } from '../../server/cluster/schemas.ts';
import { useApi } from '../api/client.ts';
import { Empty, Notice, Page, Stat, Stats } from '../ui/blocks.tsx';
import { formatCount, formatNames, plural } from '../ui/format.ts';
import { IconUsersGroup } from '../ui/icons.ts';
import { StatusBadge, type Tone } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { isDotName, paths, useLastPathSegment } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';

const STATE_TONES: Record<string, Tone> = { Stable: 'good', Empty: 'neutral', Dead: 'neutral' };

function leftOutOfLag({
  expired,
  uncommitted,
}: Pick<GroupInfo, 'expired' | 'uncommitted'>): string {
  const parts: string[] = [];
  if (expired) parts.push(`${formatCount(expired)} expired`);
  if (uncommitted.partitions > 0) {
    const held = uncommitted.offsets === null ? '' : `${plural(uncommitted.offsets, 'offset')} in `;
    parts.push(`${held}${plural(uncommitted.partitions, 'partition')} with no commit`);
  }
  return parts.length > 0 ? `without ${parts.join(', and ')}` : '';
}

const COLUMNS: Column<GroupList['groups'][number]>[] = [
  {
    title: 'Group',
    value: (row) => row.group,
    cell: ({ group }) => <Link to={paths.group(group)}>{group}</Link>,
  },
  {
    title: 'State',
    value: (row) => row.state,
    cell: ({ state }) => (
      <StatusBadge tone={STATE_TONES[state] ?? 'warn'}>{state || 'Unknown'}</StatusBadge>
    ),
  },
  { title: 'Protocol', value: (row) => row.type },
  {
    title: 'Topics',
    value: (row) => row.topics.join(' '),
    cell: ({ topics }) => formatNames(topics),
  },
  { title: 'Members', numeric: true, value: (row) => row.members?.length ?? null },
  {
    title: 'Total lag',
    numeric: true,
    value: (row) => row.lag,
    cell: (row) => (
      <>
        {formatCount(row.lag)}
        {leftOutOfLag(row) && <div className="muted small">{leftOutOfLag(row)}</div>}
      </>
    ),
  },
];

export function GroupsTable({ topic }: { topic?: string }): ReactNode {
  const query = useApi('/groups');
  return (
    <Loaded query={query} what="The list of groups">
      {({ groups, unansweredBrokers }) => (
        <>
          {unansweredBrokers.length > 0 && (
            <Notice tone="warn" title="This list may be incomplete.">
              Groups coordinated by broker {unansweredBrokers.join(', ')} are missing, since it does
              not answer.
            </Notice>
          )}
          <Table
            title="Groups"
            columns={COLUMNS}
            rows={groups.filter(({ topics }) => topic === undefined || topics.includes(topic))}
            empty={
              <Empty
                icon={IconUsersGroup}
                title={
                  topic ? 'No group has committed an offset in this topic' : 'No consumer group yet'
                }
              />
            }
          />
        </>
      )}
    </Loaded>
  );
}

export function GroupsPage(): ReactNode {
  return (
    <Page
      title="Consumer groups"
      about="Lag is what the log still holds past a group's committed offsets."
    >
      <GroupsTable />
    </Page>
  );
}

export function GroupPage(): ReactNode {
  const name = useLastPathSegment();
  const query = useApi(
    '/groups/{name}',
    isDotName(name) ? { params: { name: '-' }, query: { name } } : { params: { name } },
  );
  const unanswered = <Empty tone="warn" title="The coordinator did not tell" />;
  return (
    <Page title={name} parent={['Consumer groups', '/groups']}>
      <Loaded query={query} what="The state of this group">
        {({ state, type, coordinator, members, offsets, lag, ...rest }) => (
          <>
            <Stats>
              <Stat label="State" value={state || 'Unknown'} />
              <Stat label="Total lag" value={formatCount(lag)} note={leftOutOfLag(rest)} />
              <Stat label="Members" value={formatCount(members?.length)} />
              <Stat label="Protocol" value={type} />
              <Stat label="Coordinator" value={`Broker ${coordinator}`} />
            </Stats>
            <Table
              title="Offsets"
              rows={offsets ?? []}
              empty={offsets ? <Empty title="It has committed nothing yet" /> : unanswered}
              columns={[
                {
                  title: 'Topic',
                  value: (row) => row.topic,
                  cell: ({ topic }) => <Link to={paths.topic(topic)}>{topic}</Link>,
                },
                { title: 'Partition', numeric: true, value: (row) => row.partition },
                { title: 'Committed', numeric: true, value: (row) => row.committed },
                { title: 'Start offset', numeric: true, value: (row) => row.startOffset },
                { title: 'End offset', numeric: true, value: (row) => row.endOffset },
                { title: 'Lag', numeric: true, value: (row) => row.lag },
                { title: 'Expired', numeric: true, value: (row) => row.expired },
              ]}
            />
            <Table
              title="Members"
              rows={members ?? []}
              empty={
                members ? (
                  <Empty icon={IconUsersGroup} title="No consumer is connected" />
                ) : (
                  unanswered
                )
              }
              columns={[
                { title: 'Client', value: (row) => row.clientId },
                { title: 'Address, as the broker sees it', value: (row) => row.host },
              ]}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}
