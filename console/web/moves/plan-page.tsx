import { Checkbox, Group, MultiSelect, Radio, Select } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import type { MovePlan } from '../../server/cluster/moves/schemas.ts';
import type { ClusterSummary } from '../../server/cluster/schemas.ts';
import { send, useApi, type RequestError } from '../api/client.ts';
import { Page, Tabs } from '../ui/blocks.tsx';
import { AdminButton, errorAt, OtherError } from '../ui/forms.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { useParameter } from '../ui/location.ts';
import { goalOf, titleOf, type GoalForm } from './goal-form.ts';
import { Placements } from './placements.tsx';
import { Preview } from './preview.tsx';

interface BrokerChoiceProps {
  cluster: ClusterSummary;
  value: string[];
  onChange: (brokers: string[]) => void;
  error: string | undefined;
}

function BrokerChoice({ cluster, ...field }: BrokerChoiceProps): ReactNode {
  return (
    <Checkbox.Group
      label="Brokers to drain"
      description="Their replicas go to the other brokers, spread over as many racks as possible."
      {...field}
    >
      <Group my={10}>
        {cluster.brokers.map(({ id, rack, online }) => (
          <Checkbox
            key={id}
            value={String(id)}
            label={`Broker ${id}${rack ? ` (${rack})` : ''}${online ? '' : ', down'}`}
          />
        ))}
      </Group>
    </Checkbox.Group>
  );
}

interface BalanceChoiceProps {
  value: GoalForm['by'];
  onChange: (by: GoalForm['by']) => void;
}

function BalanceChoice({ value, onChange }: BalanceChoiceProps): ReactNode {
  return (
    <Radio.Group
      label="Even out"
      description="Preferred leaders are evened out too. No partition ends up in fewer racks."
      value={value}
      onChange={(by) => onChange(by as GoalForm['by'])}
    >
      <Group mt={10}>
        <Radio value="replicas" label="The number of replicas" />
        <Radio value="bytes" label="The bytes on disk" />
      </Group>
    </Radio.Group>
  );
}

function Planner({
  kind,
  cluster,
}: {
  kind: GoalForm['kind'];
  cluster: ClusterSummary;
}): ReactNode {
  const [broker, topic] = [useParameter('broker'), useParameter('topic')];
  const topicList = useApi('/topics', { refreshMs: 15_000 }).data;
  const names = topicList?.topics.map(({ name }) => name) ?? [];
  const [form, setForm] = useState<GoalForm>({
    kind,
    brokers: broker ? [broker] : [],
    by: 'replicas',
    topics: [],
    topic: topic ?? '',
    placements: {},
  });
  const preview = useMutation<MovePlan, RequestError>({
    mutationFn: async () => send('POST /move-plans', { body: goalOf(form) }),
  });
  // Any edit discards the preview, so nobody starts a move that differs from the form.
  const edit = (changes: Partial<GoalForm>): void => {
    setForm({ ...form, ...changes });
    preview.reset();
  };
  const choice = {
    searchable: true,
    limit: 50,
    data: names,
    maw: 560,
    nothingFoundMessage: 'No such topic',
  };
  return (
    <>
      <div className="card card-body stack">
        {kind === 'drain' && (
          <BrokerChoice
            cluster={cluster}
            value={form.brokers}
            onChange={(brokers) => edit({ brokers })}
            error={errorAt(preview.error, 'brokers')}
          />
        )}
        {kind === 'balance' && <BalanceChoice value={form.by} onChange={(by) => edit({ by })} />}
        {kind === 'manual' ? (
          <Select
            label="Topic"
            placeholder="Choose a topic"
            {...choice}
            value={form.topic || null}
            onChange={(next) => edit({ topic: next ?? '', placements: {} })}
          />
        ) : (
          <MultiSelect
            label="Only these topics"
            placeholder={form.topics.length > 0 ? undefined : 'All topics'}
            {...choice}
            value={form.topics}
            onChange={(topics) => edit({ topics })}
            error={errorAt(preview.error, 'topics')}
          />
        )}
        {kind === 'manual' && form.topic && (
          <Placements
            topic={form.topic}
            placements={form.placements}
            onChange={(placements) => edit({ placements })}
            error={preview.error}
          />
        )}
        <OtherError error={preview.error} fields={['brokers', 'topics', 'partitions']} />
        <div>
          <AdminButton
            variant={preview.data ? 'default' : 'filled'}
            loading={preview.isPending}
            onClick={() => preview.mutate()}
          >
            Preview
          </AdminButton>
        </div>
      </div>
      {preview.data && <Preview plan={preview.data} title={titleOf(goalOf(form))} />}
    </>
  );
}

export function PlanPage(): ReactNode {
  const query = useApi('/cluster');
  return (
    <Page
      title="Plan a move"
      parent={['Moves', '/moves']}
      about="Nothing moves before you have seen the preview and started it."
    >
      <Loaded query={query} what="The state of the cluster">
        {(cluster) => (
          <Tabs
            tabs={{
              drain: ['Drain brokers', <Planner kind="drain" cluster={cluster} />],
              balance: ['Even out the load', <Planner kind="balance" cluster={cluster} />],
              manual: ['By hand', <Planner kind="manual" cluster={cluster} />],
            }}
          />
        )}
      </Loaded>
    </Page>
  );
}
