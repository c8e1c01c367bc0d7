import type { ReactNode } from 'react';
import { send, useChange } from '../api/client.ts';
import { Notice } from '../ui/blocks.tsx';
import { plural } from '../ui/format.ts';
import { FormDialog, useCloseDialog } from '../ui/forms.tsx';

export function ElectionDialog({ topic, due }: { topic?: string; due: number }): ReactNode {
  const close = useCloseDialog();
  const change = useChange(
    () => send('POST /leader-elections', { body: { topic } }),
    ({ elected, failed }) => {
      if (failed.length === 0) close();
      return `${plural(elected, 'partition')} changed leader.`;
    },
  );
  const [first, ...others] = change.data?.failed ?? [];
  return (
    <FormDialog
      title="Elect preferred leaders"
      action="Elect"
      change={change}
      onSubmit={change.mutate}
    >
      <p>
        {due === 0
          ? 'Every partition whose first replica is in sync is led by it already.'
          : `${plural(due, 'partition')} would go back to the first replica. Clients follow by themselves, and no data is copied.`}
      </p>
      {first && (
        <Notice tone="bad" title={`Kafka refused ${plural(others.length + 1, 'partition')}.`}>
          {first.topic}-{first.partition}: {first.error}
        </Notice>
      )}
    </FormDialog>
  );
}
