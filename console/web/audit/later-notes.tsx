import type { ReactNode } from 'react';
import { noteIn } from '@kafka-gatekeeper/stored/console-journal';
import { useApi } from '../api/client.ts';
import { Notice } from '../ui/blocks.tsx';
import { formatMoment } from '../ui/format.ts';

/** The notes of those who acknowledged a finding after somebody else had. */
export function LaterNotes({ finding }: { finding: string }): ReactNode {
  const changes = useApi('/changes').data?.changes ?? [];
  return changes.toReversed().map(({ id, by, at, description, error }) => {
    const note = error === undefined ? noteIn(description, finding) : undefined;
    if (note === undefined) return null;
    return (
      <Notice key={id} tone="info" title={`${by} added a note on ${formatMoment(at)}.`}>
        {note}
      </Notice>
    );
  });
}
