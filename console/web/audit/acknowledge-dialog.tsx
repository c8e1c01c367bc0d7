import { Textarea } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useChange } from '../api/client.ts';
import { errorAt, FormDialog, useCloseDialog } from '../ui/forms.tsx';

interface Props {
  title: string;
  /** Sends the acknowledgement, with the note that was typed. */
  onAcknowledge: (note: string) => Promise<unknown>;
  /** The text that tells the user what acknowledging does. */
  children: ReactNode;
}

export function AcknowledgeDialog({ title, onAcknowledge, children }: Props): ReactNode {
  const close = useCloseDialog();
  const [note, setNote] = useState('');
  const change = useChange(() => onAcknowledge(note), close);
  return (
    <FormDialog
      title={title}
      action="Acknowledge"
      change={change}
      fields={['note']}
      onSubmit={change.mutate}
    >
      <p>{children}</p>
      <Textarea
        label="Note"
        description="What happened, or what was done about it"
        rows={3}
        data-autofocus
        value={note}
        onChange={({ target }) => setNote(target.value)}
        error={errorAt(change.error, 'note')}
      />
    </FormDialog>
  );
}
