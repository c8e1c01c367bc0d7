/** Badges, counts and meters that are used inside text and tables. */
import type { ReactNode } from 'react';
import { formatCount, formatDuration, formatMoment, NO_VALUE } from './format.ts';

export type Tone = 'neutral' | 'info' | 'good' | 'warn' | 'bad';

export function StatusBadge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="status" data-tone={tone}>
      {children}
    </span>
  );
}

export function Tags({ names }: { names: readonly string[] }): ReactNode {
  return (
    <span className="row">
      {names.map((name) => (
        <code key={name} className="tag">
          {name}
        </code>
      ))}
    </span>
  );
}

/** Shows a check's name in bold, then its message. A name that starts the message is shown once. */
export function ViolationText({ check, message }: { check: string; message: string }): ReactNode {
  const named = message.startsWith(`${check} `);
  return (
    <span>
      <strong>{check}</strong>
      {named ? message.slice(check.length) : `: ${message}`}
    </span>
  );
}

export function Ago({ time }: { time: number | null | undefined }): ReactNode {
  if (!time) return <span className="muted">{NO_VALUE}</span>;
  const age = Date.now() - time;
  return (
    <time
      className="nowrap"
      dateTime={new Date(time).toJSON()}
      title={formatMoment(Math.min(time, 8e15))}
    >
      {age < 1500 ? 'just now' : `${formatDuration(age)} ago`}
    </time>
  );
}

/** A count that is highlighted when it is above zero. */
export function ProblemCount({ count, tone = 'bad' }: { count: number; tone?: Tone }): ReactNode {
  return (
    <span className={count > 0 ? 'toned' : 'muted'} data-tone={tone}>
      {formatCount(count)}
    </span>
  );
}

/** A bar that shows a share. Screen readers skip it, because the number always stands beside it. */
export function Meter({
  share,
  tone,
  wide,
}: {
  share: number;
  tone: Tone;
  wide?: boolean;
}): ReactNode {
  return (
    <span className={wide ? 'meter wide' : 'meter'} data-tone={tone} aria-hidden>
      {share > 0 && <span style={{ width: `max(2px, ${100 * share}%)` }} />}
    </span>
  );
}
