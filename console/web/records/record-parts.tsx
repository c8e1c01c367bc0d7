/** The parts of a record, as the pages Records and Trace both show them. */
import type { RecordState, ShownBytes } from '@kafka-gatekeeper/jobs/find';
import type { ReactNode } from 'react';
import { Notice } from '../ui/blocks.tsx';
import { capitalised, formatMoment, NO_VALUE } from '../ui/format.ts';
import { StatusBadge, type Tone } from '../ui/indicators.tsx';

const STATE_TONES: Record<RecordState, Tone> = {
  stored: 'good',
  withheld: 'warn',
  released: 'info',
  marked: 'warn',
  aborted: 'neutral',
  refused: 'bad',
  unconfirmed: 'warn',
};

export function StateBadge({ state = 'stored' }: { state: RecordState | undefined }): ReactNode {
  return <StatusBadge tone={STATE_TONES[state]}>{capitalised(state)}</StatusBadge>;
}

/** A producer chooses the timestamp, so it may be one that no calendar has. */
export function formatTimestamp(time: number): string {
  if (time < 0) return NO_VALUE;
  return Number.isNaN(new Date(time).getTime()) ? String(time) : formatMoment(time);
}

export function Bytes({ of: bytes, block }: { of: ShownBytes | null; block?: boolean }): ReactNode {
  if (bytes === null) return <span className="muted">null</span>;
  const { encoding, text, problem, truncated } = bytes;
  const remarks = [encoding === 'base64' && 'Base64', truncated && 'Only the start', problem];
  const remark = remarks.filter(Boolean).join('. ');
  return (
    <>
      {block ? <pre>{text}</pre> : <code className="wrap">{text}</code>}
      {remark && <div className="muted small">{remark}</div>}
    </>
  );
}

export function Notes({ notes }: { notes: readonly string[] }): ReactNode {
  return [...new Set(notes)].map((note) => (
    <Notice key={note} tone="info" title={capitalised(note)} />
  ));
}
