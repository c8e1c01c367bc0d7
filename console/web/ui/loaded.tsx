/** Between a query and its view: loading, failure, and an answer that is no longer current. */
import { Skeleton } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Currency } from '../../server/http/schemas.ts';
import type { Query } from '../api/client.ts';
import { Empty, Notice } from './blocks.tsx';
import { capitalised, formatDuration, formatMoment } from './format.ts';
import { IconPlugConnectedX } from './icons.ts';

export interface Staleness {
  /** Null if there has never been an answer. */
  since: number | null;
  cause: string;
  /** The network's own words, which name every broker that was tried. */
  details?: string;
}

function explained(cause: string): Omit<Staleness, 'since'> {
  const details = /no broker answered: (.*)/s.exec(cause)?.[1];
  return details ? { cause: 'No Kafka broker answers', details } : { cause };
}

function Details({ of: { details } }: { of: Staleness }): ReactNode {
  return (
    details && (
      <details className="small">
        <summary>What was tried</summary>
        <pre>{details.replaceAll('; ', '\n')}</pre>
      </details>
    )
  );
}

export function stalenessOf({ data, error, dataUpdatedAt }: Query<object>): Staleness | undefined {
  const { stale, updatedAt, staleCause } = (data ?? {}) as Partial<Currency>;
  const since = stale ? (updatedAt ?? null) : dataUpdatedAt || null;
  if (error) return { since, ...explained(error.message) };
  if (!stale) return undefined;
  if (!staleCause) return { since, cause: 'The auditor has not caught up with Kafka' };
  // The audit gives a cause only for a failure of its own, which waiting does not cure.
  if ('policies' in data!) return { since, cause: capitalised(staleCause) };
  return { since, ...explained(`Waiting for Kafka: ${staleCause}`) };
}

export function sinceText(time: number): string {
  return `${formatMoment(time)} (${formatDuration(Date.now() - time)} ago)`;
}

interface LoadedProps<Data> {
  query: Query<Data>;
  /** What the data is, to start a sentence with. */
  what: string;
  /** For a part of a page whose main query already says that it is stale. */
  quiet?: boolean;
  children: (data: Data) => ReactNode;
}

export function Loaded<Data extends object>({
  query,
  what,
  quiet,
  children,
}: LoadedProps<Data>): ReactNode {
  const staleness = stalenessOf(query);
  if (query.error?.status === 404) {
    return (
      <div className="card">
        <Empty title="Not found">{query.error.message}.</Empty>
      </div>
    );
  }
  if (staleness?.since === null) {
    return (
      <div className="card" role="status">
        <Empty
          tone="warn"
          icon={IconPlugConnectedX}
          title={`${what} is not available yet`}
          more={<Details of={staleness} />}
        >
          {staleness.cause}. This page keeps trying.
        </Empty>
      </div>
    );
  }
  if (!query.data)
    return <Skeleton height={240} radius={10} role="progressbar" aria-label="Loading" />;
  return (
    <div className="stack" data-stale={staleness !== undefined}>
      {staleness && !quiet && (
        <Notice tone="warn" title={`${what} is stale since ${sinceText(staleness.since)}.`}>
          {staleness.cause}. This is the last that was known.
          <Details of={staleness} />
        </Notice>
      )}
      {children(query.data)}
    </div>
  );
}
