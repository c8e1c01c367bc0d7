import { Button, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import type { TopicInfo, TopicDetail } from '../../server/cluster/schemas.ts';
import { send, useApi, useChange } from '../api/client.ts';
import { recordsPath } from '../records/paths.ts';
import { SuggestRuleLink } from '../rules/suggest-rule.tsx';
import { Notice, Page, Stat, Stats, Tabs } from '../ui/blocks.tsx';
import { formatBytes, formatCount } from '../ui/format.ts';
import { AdminButton, errorAt, FormDialog, useCloseDialog } from '../ui/forms.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { paths, useSetParameters, useParameter, useLastPathSegment } from '../ui/location.ts';
import type { Column } from '../ui/table.tsx';
import { withQuery } from '../ui/url.ts';
import { ElectionDialog } from './election-dialog.tsx';
import { GroupsTable } from './group-pages.tsx';
import { PartitionsTable } from './partitions-table.tsx';
import { TopicSettingsTable } from './topic-settings.tsx';

function AddPartitionsDialog({ topic }: { topic: TopicInfo }): ReactNode {
  const close = useCloseDialog();
  const [total, setTotal] = useState(String(topic.partitions + 1));
  const change = useChange(
    () =>
      send('POST /topics/{name}/partitions', {
        params: { name: topic.name },
        body: { partitions: Number(total) },
      }),
    () => {
      close();
      return `${topic.name} now has ${total} partitions.`;
    },
  );
  return (
    <FormDialog
      title="Add partitions"
      action="Add"
      change={change}
      fields={['partitions']}
      onSubmit={change.mutate}
    >
      <TextInput
        label="New total"
        description={`It has ${topic.partitions} now`}
        type="number"
        required
        withAsterisk={false}
        data-autofocus
        value={total}
        onChange={({ target }) => setTotal(target.value)}
        error={errorAt(change.error, 'partitions')}
      />
      <Notice tone="warn" title="This cannot be undone.">
        Keys map to other partitions afterwards, so a key's new records may be read before its old
        ones.
      </Notice>
    </FormDialog>
  );
}

function Figures({ topic }: { topic: TopicInfo }): ReactNode {
  return (
    <Stats>
      <Stat label="Partitions" value={formatCount(topic.partitions)} />
      <Stat label="Replication factor" value={topic.replicationFactor} />
      <Stat label="Size" value={formatBytes(topic.bytes)} />
      <Stat label="Offline" value={formatCount(topic.offline)} tone={topic.offline > 0 && 'bad'} />
      <Stat
        label="Under-replicated"
        value={formatCount(topic.underReplicated)}
        tone={topic.underReplicated > 0 && 'warn'}
      />
    </Stats>
  );
}

export function TopicPage(): ReactNode {
  const name = useLastPathSegment();
  const query = useApi('/topics/{name}', { params: { name } });
  const setParameters = useSetParameters();
  const navigate = useNavigate();
  const dialog = useParameter('dialog');
  const move = (partition?: number): void =>
    void navigate(withQuery('/moves/new', { tab: 'manual', topic: name, partition }));
  const more: Column<TopicDetail['partitions'][number]>[] = [
    { title: 'Start offset', numeric: true, value: (row) => row.startOffset },
    { title: 'End offset', numeric: true, value: (row) => row.endOffset },
    {
      title: 'Actions',
      numeric: true,
      cell: ({ partition }) => (
        <AdminButton
          size="compact-xs"
          variant="default"
          aria-label={`Move partition ${partition}`}
          onClick={() => move(partition)}
        >
          Move
        </AdminButton>
      ),
    },
  ];
  const actions = (
    <>
      {!query.data?.topic.internal && (
        <Button variant="default" component={Link} to={recordsPath(name)}>
          Records
        </Button>
      )}
      {!query.data?.topic.internal && <SuggestRuleLink topic={name} />}
      <AdminButton variant="default" onClick={() => setParameters({ dialog: 'elect' })}>
        Elect preferred leaders
      </AdminButton>
      <AdminButton variant="default" onClick={() => move()}>
        Move partitions
      </AdminButton>
      <AdminButton onClick={() => setParameters({ dialog: 'grow' })}>Add partitions</AdminButton>
    </>
  );
  const about = (
    <>
      See its <Link to={withQuery('/quality', { topic: name })}>data quality</Link> and its{' '}
      <Link to={paths.auditTopic(name)}>audit</Link>.
    </>
  );
  return (
    <Page
      title={name}
      parent={['Topics', '/topics']}
      about={query.data && about}
      actions={query.data && actions}
    >
      <Loaded query={query} what="The state of this topic">
        {({ topic, partitions }) => (
          <>
            <Figures topic={topic} />

            <Tabs
              tabs={{
                partitions: [
                  'Partitions',
                  <PartitionsTable
                    title="Partitions"
                    partitions={partitions}
                    ofOneTopic
                    more={more}
                  />,
                ],
                settings: ['Configuration', <TopicSettingsTable topic={name} />],
                groups: ['Consumer groups', <GroupsTable topic={name} />],
              }}
            />
            {dialog === 'grow' && <AddPartitionsDialog topic={topic} />}
            {dialog === 'elect' && <ElectionDialog topic={name} due={topic.notOnPreferredLeader} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
