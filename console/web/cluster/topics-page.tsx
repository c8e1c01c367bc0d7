import { Checkbox, Group, Textarea, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import type { TopicInfo } from '../../server/cluster/schemas.ts';
import { send, useApi, useChange } from '../api/client.ts';
import { Empty, Page } from '../ui/blocks.tsx';
import { formatBytes } from '../ui/format.ts';
import { AdminButton, errorAt, FormDialog } from '../ui/forms.tsx';
import { IconPlus, IconStack2 } from '../ui/icons.ts';
import { Loaded } from '../ui/loaded.tsx';
import { paths, useSetParameters, useParameter } from '../ui/location.ts';
import { parseSettings } from '../ui/settings-text.ts';
import { Table, type Column } from '../ui/table.tsx';
import { HealthSummary } from './partitions-table.tsx';

const COLUMNS: Column<TopicInfo>[] = [
  {
    title: 'Topic',
    value: (row) => row.name,
    cell: ({ name, internal }) => (
      <>
        <Link to={paths.topic(name)}>{name}</Link>
        {internal && <span className="aside"> internal</span>}
      </>
    ),
  },
  {
    title: 'State',
    value: (row) =>
      row.offline ? 'offline' : row.underReplicated ? 'under-replicated' : 'healthy',
    cell: (row) => <HealthSummary counts={row} />,
  },
  { title: 'Partitions', numeric: true, value: (row) => row.partitions },
  { title: 'Replicas', numeric: true, value: (row) => row.replicationFactor },
  {
    title: 'Size',
    numeric: true,
    value: (row) => row.bytes,
    cell: (row) => formatBytes(row.bytes),
  },
];

function NewTopicDialog(): ReactNode {
  const navigate = useNavigate();
  const [form, setForm] = useState({
    name: '',
    partitions: '',
    replicationFactor: '',
    configs: '',
  });
  const change = useChange(
    async () =>
      send('POST /topics', {
        body: {
          name: form.name.trim(),
          partitions: Number(form.partitions || -1),
          replicationFactor: Number(form.replicationFactor || -1),
          configs: parseSettings(form.configs, 'configs'),
        },
      }),
    ({ name }) => {
      void navigate(paths.topic(name), { replace: true });
      return `Created ${name}.`;
    },
  );
  const field = (name: keyof typeof form): object => ({
    value: form[name],
    onChange: ({ target }: { target: { value: string } }) =>
      setForm({ ...form, [name]: target.value }),
    error: errorAt(change.error, name),
  });
  return (
    <FormDialog
      title="Create a topic"
      action="Create"
      change={change}
      fields={Object.keys(form)}
      onSubmit={change.mutate}
    >
      <TextInput
        label="Name"
        required
        withAsterisk={false}
        data-autofocus
        spellCheck={false}
        {...field('name')}
      />
      <Group grow align="start">
        <TextInput
          label="Partitions"
          type="number"
          placeholder="The cluster's default"
          {...field('partitions')}
        />
        <TextInput
          label="Replication factor"
          type="number"
          placeholder="The cluster's default"
          {...field('replicationFactor')}
        />
      </Group>
      <Textarea
        label="Settings"
        description="Optional, one a line"
        placeholder="retention.ms=604800000"
        className="editor"
        rows={3}
        spellCheck={false}
        {...field('configs')}
      />
    </FormDialog>
  );
}

const severity = ({ offline, underReplicated }: TopicInfo): number =>
  offline > 0 ? 2 : Math.sign(underReplicated);

export function TopicsPage(): ReactNode {
  const query = useApi('/topics');
  const setParameters = useSetParameters();
  const dialog = useParameter('dialog');
  const internal = useParameter('internal') !== undefined;
  const create = (
    <AdminButton
      leftSection={<IconPlus size={16} aria-hidden />}
      onClick={() => setParameters({ dialog: 'create' })}
    >
      Create a topic
    </AdminButton>
  );
  const toggle = (
    <Checkbox
      size="xs"
      mr={8}
      label="Show internal topics"
      checked={internal}
      onChange={() => setParameters({ internal: internal ? undefined : 'shown' })}
    />
  );
  return (
    <Page
      title="Topics"
      about="Those with offline or under-replicated partitions come first."
      actions={create}
    >
      <Loaded query={query} what="The list of topics">
        {({ topics }) => (
          <Table
            title="All topics"
            columns={COLUMNS}
            tools={toggle}
            rows={topics
              .filter((each) => internal || !each.internal || severity(each) > 0)
              .sort((a, b) => severity(b) - severity(a) || Number(a.internal) - Number(b.internal))}
            empty={<Empty icon={IconStack2} title="The cluster has no topics of yours yet" />}
          />
        )}
      </Loaded>
      {dialog === 'create' && <NewTopicDialog />}
    </Page>
  );
}
