import { TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useApi, type RequestError } from '../api/client.ts';
import { formatBytes } from '../ui/format.ts';
import { Loaded } from '../ui/loaded.tsx';
import { useParameter } from '../ui/location.ts';
import { Table } from '../ui/table.tsx';
import type { GoalForm } from './goal-form.ts';

interface PlacementsProps extends Pick<GoalForm, 'topic' | 'placements'> {
  onChange: (placements: GoalForm['placements']) => void;
  error: RequestError | null;
}

/** A replica list to edit for each partition of a topic. */
export function Placements({ topic, placements, onChange, error }: PlacementsProps): ReactNode {
  const query = useApi('/topics/{name}', { params: { name: topic } });
  const chosen = useParameter('partition');
  const only = useParameter('topic') === topic ? chosen : undefined;
  // An error names a partition by its index in the request, as in "partitions.2".
  const faultyIndex = /^partitions\.(\d+)/.exec(error?.field ?? '')?.[1];
  const faulty = Object.keys(placements)[Number(faultyIndex)];
  return (
    <Loaded query={query} what="The list of partitions" quiet>
      {({ partitions }) => (
        <Table
          title="Replicas"
          note="the first broker of each list is the preferred leader"
          pageSize={10}
          empty={null}
          rows={partitions.filter(
            ({ partition }) => only === undefined || String(partition) === only,
          )}
          columns={[
            { title: 'Partition', value: (row) => row.partition },
            { title: 'Size', value: (row) => row.bytes, cell: (row) => formatBytes(row.bytes) },
            { title: 'Now', value: (row) => row.replicas.join(', ') },
            {
              title: 'Move to',
              cell: ({ partition, replicas }) => (
                <TextInput
                  size="xs"
                  w={280}
                  aria-label={`Replicas of partition ${partition}`}
                  value={placements[partition] ?? replicas.join(', ')}
                  error={faulty === String(partition) && error?.message}
                  onChange={({ target }) => onChange({ ...placements, [partition]: target.value })}
                />
              ),
            },
          ]}
        />
      )}
    </Loaded>
  );
}
