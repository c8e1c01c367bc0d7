/** The console's only way to data: the public API. */
import { notifications } from '@mantine/notifications';
import { QueryClient, useMutation, useQuery, type UseMutationResult } from '@tanstack/react-query';
import { useRef } from 'react';
import type { ErrorBody } from '../../server/http/schemas.ts';

const REFRESH_MS = 3000;
const READ_TIMEOUT_MS = 20_000;

export class RequestError extends Error {
  /** 0 if the auditor did not answer. */
  readonly status: number;
  readonly field: string | undefined;

  constructor(status: number, { error, field }: ErrorBody) {
    // A message may start with the name of a topic or a person, which must stay as it is.
    super(error.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()));
    this.status = status;
    this.field = field;
  }
}

export interface ApiQuery<Data> {
  data: Data | undefined;
  dataUpdatedAt: number;
  error: RequestError | null;
}

export type ApiMutation<Data, Input> = UseMutationResult<Data, RequestError, Input>;

// The auditor may be reachable from a machine that the browser thinks is offline.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: 'always', gcTime: 20_000 },
    mutations: { networkMode: 'always' },
  },
});

/** `path` is under /api/v1, unless it starts with /auth. */
export async function send<Data>(method: string, path: string, body?: unknown): Promise<Data> {
  const response = await fetch(path.startsWith('/auth/') ? path : `/api/v1${path}`, {
    method,
    headers: {
      'x-requested-with': 'console',
      ...(body !== undefined && { 'content-type': 'application/json' }),
    },
    body: JSON.stringify(body),
    signal: method === 'GET' ? AbortSignal.timeout(READ_TIMEOUT_MS) : null,
  }).catch(() => undefined);
  const data: unknown = await response?.json().catch(() => undefined);
  if (response?.status === 401) void queryClient.invalidateQueries({ queryKey: ['/session'] });
  if (response?.ok && data !== undefined) return data as Data;
  if (typeof (data as ErrorBody | undefined)?.error === 'string')
    throw new RequestError(response!.status, data as ErrorBody);
  throw new RequestError(0, {
    error: `The auditor does not answer${response ? ` (HTTP ${response.status})` : ''}`,
  });
}

export function withQuery(
  path: string,
  query: Record<string, string | number | undefined>,
): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** Keeps itself up to date, and keeps its last answer through a failure. */
export function useApi<Data>(path: string, refetchInterval = REFRESH_MS): ApiQuery<Data> {
  const { data, dataUpdatedAt, error, isPending } = useQuery<Data, RequestError>({
    queryKey: [path],
    queryFn: () => send('GET', path),
    refetchInterval,
  });
  // With no answer yet, each new try clears the error, and the page would flicker.
  const last = useRef({ path, error });
  if (!isPending || last.current.path !== path) last.current = { path, error };
  return { data, dataUpdatedAt, error: last.current.error };
}

/** `done` may return a sentence that confirms the change. */
export function useChange<Data, Input = void>(
  request: (input: Input) => Promise<Data>,
  done?: (data: Data) => string | void,
): ApiMutation<Data, Input> {
  return useMutation<Data, RequestError, Input>({
    mutationFn: request,
    onSuccess(data) {
      void queryClient.invalidateQueries();
      const message = done?.(data);
      if (message) notifications.show({ message, color: 'teal' });
    },
  });
}
