import { useState, type ReactNode } from 'react';
import { send, useApi, useChange } from '../api/client.ts';
import { Facts, Notice } from '../ui/blocks.tsx';
import { capitalised, formatCount, plural } from '../ui/format.ts';
import { FormDialog, useCloseDialog } from '../ui/forms.tsx';

/** The preview is polled, so the dialog comes to life by itself once the consumers have stopped. */
export function RewindDialog({ id }: { id: string }): ReactNode {
  const close = useCloseDialog();
  const preview = useApi('/audit/findings/{id}/rewind', { params: { id } });
  const plan = preview.error ? undefined : preview.data;
  const [firstSeen, setFirstSeen] = useState<number>();
  if (plan && firstSeen === undefined) setFirstSeen(plan.committed);
  const change = useChange(
    (committed: number) =>
      send('POST /audit/findings/{id}/rewind', { params: { id }, body: { committed } }),
    ({ group, target }) => {
      close();
      return `${group} is back at offset ${formatCount(target)}. Start its consumers.`;
    },
  );
  return (
    <FormDialog
      title="Rewind the group to this finding"
      action="Rewind"
      change={change}
      disabled={!plan}
      onSubmit={() => plan && change.mutate(plan.committed)}
    >
      {preview.error && <Notice tone="warn" title={`${capitalised(preview.error.message)}.`} />}
      {plan && (
        <>
          <div className="card">
            <Facts
              facts={{
                'Consumer group': plan.group,
                Partition: `${plan.topic}-${plan.partition}`,
                'Committed offset now': formatCount(plan.committed),
                'After the rewind': formatCount(plan.target),
                'To read': plural(plan.toRead, 'offset'),
                'Already received': plural(plan.alreadyReceived, 'offset'),
              }}
            />
          </div>
          {plan.committed !== firstSeen && (
            <Notice tone="warn" title="The group has moved since this preview was opened." />
          )}
          {plan.expired > 0 && (
            <Notice
              tone="warn"
              title={`${plural(plan.expired, 'offset has', 'offsets have')} expired.`}
            >
              That part of the finding stays missing.
            </Notice>
          )}
          <p>
            {plan.alreadyReceived > 0 && 'The group will get some records twice. '}
            The finding resolves once the consumers have read the skipped records.
          </p>
        </>
      )}
    </FormDialog>
  );
}
