import { Button, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { ConfigEntry } from '../../server/cluster/schemas.ts';
import { send, useApi, useChange } from '../api/client.ts';
import { Empty } from '../ui/blocks.tsx';
import { formatBytes, formatExactDuration } from '../ui/format.ts';
import { AdminButton, errorAt, FormDialog, useCloseDialog } from '../ui/forms.tsx';
import { StatusBadge } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { useSetParameters, useParameter } from '../ui/location.ts';
import { Table } from '../ui/table.tsx';

/** Shows a large setting as a duration or a size. Returns '' if that would not help. */
function readableValue(name: string, value: string | null): string {
  const number = Number(value);
  if (number >= 2 ** 62 || (number === -1 && name.startsWith('retention.'))) return 'no limit';
  if (!(number >= 1000)) return '';
  if (name.endsWith('.ms')) return formatExactDuration(number);
  return name.endsWith('.bytes') ? formatBytes(number) : '';
}

/** Kafka documents its settings in HTML. The tags are removed, and never rendered. */
const plainText = (html: string | null): string =>
  html?.replaceAll(/<[^>]*>/g, ' ').replaceAll(/\s+/g, ' ') ?? '';

function SettingDialog({ topic, entry }: { topic: string; entry: ConfigEntry }): ReactNode {
  const close = useCloseDialog();
  const [value, setValue] = useState(entry.value ?? '');
  const change = useChange(
    (next: string | null) =>
      send('PATCH /topics/{name}/configs', {
        params: { name: topic },
        body: { configs: { [entry.name]: next } },
      }),
    () => {
      close();
      return `Changed ${entry.name}.`;
    },
  );
  const reset = entry.overridden && (
    <Button variant="default" mr="auto" onClick={() => change.mutate(null)}>
      Use the default
    </Button>
  );
  return (
    <FormDialog
      title={`Change ${entry.name}`}
      action="Save"
      change={change}
      fields={['configs']}
      onSubmit={() => change.mutate(value)}
      otherAction={reset}
    >
      <p className="muted small">{plainText(entry.documentation)}</p>
      <TextInput
        label="Value"
        data-autofocus
        spellCheck={false}
        value={value}
        onChange={({ target }) => setValue(target.value)}
        description={readableValue(entry.name, value)}
        inputWrapperOrder={['label', 'input', 'error', 'description']}
        error={errorAt(change.error, 'configs')}
      />
    </FormDialog>
  );
}

export function TopicSettingsTable({ topic }: { topic: string }): ReactNode {
  const query = useApi('/topics/{name}/configs', { params: { name: topic } });
  const setParameters = useSetParameters();
  const setting = useParameter('setting');
  const edited = query.data?.configs.find(({ name }) => name === setting);
  return (
    <Loaded query={query} what="The configuration">
      {({ configs }) => (
        <>
          <Table
            title="Settings"
            pageSize={50}
            empty={<Empty title="Kafka lists no settings" />}
            rows={configs.toSorted((a, b) => Number(b.overridden) - Number(a.overridden))}
            columns={[
              { title: 'Setting', value: (row) => row.name },
              {
                title: 'Value',
                value: (row) => row.value,
                cell: ({ name, value }) => (
                  <>
                    <code className="wrap">{value}</code>{' '}
                    <span className="aside">{readableValue(name, value)}</span>
                  </>
                ),
              },
              {
                title: 'Source',
                value: (row) => (row.overridden ? 'This topic' : 'Default'),
                cell: (row) =>
                  row.overridden ? (
                    <StatusBadge tone="info">This topic</StatusBadge>
                  ) : (
                    <span className="muted">Default</span>
                  ),
              },
              {
                title: 'Actions',
                numeric: true,
                cell: ({ name, readOnly }) =>
                  !readOnly && (
                    <AdminButton
                      size="compact-xs"
                      variant="default"
                      aria-label={`Change ${name}`}
                      onClick={() => setParameters({ setting: name })}
                    >
                      Change
                    </AdminButton>
                  ),
              },
            ]}
          />
          {edited && <SettingDialog topic={topic} entry={edited} />}
        </>
      )}
    </Loaded>
  );
}
