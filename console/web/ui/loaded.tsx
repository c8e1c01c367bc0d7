/** Shows the state of a query: loading, failed, or loaded with data that may be stale. */
import { Skeleton } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Staleness } from '../../server/http/schemas.ts';
import type { ApiQuery } from '../api/client.ts';
import { Empty, Notice } from './blocks.tsx';
import { capitalised, formatDuration, formatMoment } from './format.ts';
import { IconPlugConnectedX } from './icons.ts';

export interface StaleInfo {
  /** When the data was last current, or null if it has never loaded. */
  since: number | null;
  cause: string;
  /** The connection errors, one for each broker that was tried. */
  details?: string;
}

function splitCause(cause: string): Omit<StaleInfo, 'since'> {
  const details = /no broker answered: (.*)/s.exec(cause)?.[1];
  return details ? { cause: 'No Kafka broker answers', details } : { cause };
}

function Details({ of: { details } }: { of: StaleInfo }): ReactNode {
  return (
    details && (
      <details className="small">
        <summary>What was tried</summary>
        <pre>{details.replaceAll('; ', '\n')}</pre>
      </details>
    )
  );
}

export function staleInfoOf({
  data,
  error,
  dataUpdatedAt,
}: ApiQuery<object>): StaleInfo | undefined {
  const { stale, updatedAt, staleCause } = (data ?? {}) as Partial<Staleness>;
  const since = stale ? (updatedAt ?? null) : dataUpdatedAt || null;
  if (error) return { since, ...splitCause(error.message) };
  if (!stale) return undefined;
  if (!staleCause) return { since, cause: 'The auditor has not caught up with Kafka' };
  // Only the audit's responses have `policies`. Their cause is a failure of the auditor, so the
  // page does not say that it is waiting for Kafka.
  if ('policies' in data!) return { since, cause: capitalised(staleCause) };
  return { since, ...splitCause(`Waiting for Kafka: ${staleCause}`) };
}

export function sinceText(time: number): string {
  return `${formatMoment(time)} (${formatDuration(Date.now() - time)} ago)`;
}

interface LoadedProps<Data> {
  query: ApiQuery<Data>;
  /** Names the data at the start of a sentence, as in "The list of topics". */
  what: string;
  /** Hides the notice about stale data, where the page's main query already shows one. */
  quiet?: boolean;
  children: (data: Data) => ReactNode;
}

export function Loaded<Data extends object>({
  query,
  what,
  quiet,
  children,
}: LoadedProps<Data>): ReactNode {
  const staleInfo = staleInfoOf(query);
  if (query.error?.status === 404) {
    return (
      <div className="card">
        <Empty title="Not found">{query.error.message}.</Empty>
      </div>
    );
  }
  if (staleInfo?.since === null) {
    return (
      <div className="card" role="status">
        <Empty
          tone="warn"
          icon={IconPlugConnectedX}
          title={`${what} is not available yet`}
          more={<Details of={staleInfo} />}
        >
          {staleInfo.cause}. This page keeps trying.
        </Empty>
      </div>
    );
  }
  if (!query.data)
    return <Skeleton height={240} radius={10} role="progressbar" aria-label="Loading" />;
  return (
    <div className="stack" data-stale={staleInfo !== undefined}>
      {staleInfo && !quiet && (
        <Notice tone="warn" title={`${what} is stale since ${sinceText(staleInfo.since)}.`}>
          {staleInfo.cause}. This is the last that was known.
          <Details of={staleInfo} />
        </Notice>
      )}
      {children(query.data)}
    </div>
  );
}
