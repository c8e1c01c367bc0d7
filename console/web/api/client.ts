/** The web app's only source of data. It calls the same API that scripts do. */
import { notifications } from '@mantine/notifications';
import {
  keepPreviousData,
  QueryClient,
  useMutation,
  useQuery,
  type UseMutationResult,
} from '@tanstack/react-query';
import { useRef } from 'react';
import type { API_ROOT } from '../../server/http/route.ts';
import type { ErrorBody } from '../../server/http/schemas.ts';
import { pathSegment, withQuery } from '../ui/url.ts';
import type { PollOptions, Reads, Writes } from './route-types.ts';

const ROOT: typeof API_ROOT = '/api/v1';
const REFRESH_MS = 3000;
const READ_TIMEOUT_MS = 20_000;

export class RequestError extends Error {
  /** The HTTP status, or 0 if the auditor did not answer. */
  readonly status: number;
  readonly field: string | undefined;

  constructor(status: number, { error, field }: ErrorBody) {
    // The first word is capitalised only if it is all letters, since it may be a topic's or user's
    // name.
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

// The auditor may be reachable even when the browser believes that it is offline.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: 'always', gcTime: 20_000 },
    mutations: { networkMode: 'always' },
  },
});

/** The parts of a request to any route, without that route's exact types. */
interface RequestParts extends PollOptions {
  params?: Record<string, string>;
  query?: Record<string, string | number | undefined>;
  body?: unknown;
}

const partsOf = ([request]: readonly unknown[]): RequestParts => request ?? {};

function buildUrl(path: string, { params = {}, query = {} }: RequestParts): string {
  const filled = path.replaceAll(/\{(\w+)\}/g, (_, name: string) => pathSegment(params[name]!));
  const root = path.startsWith('/auth/') ? '' : ROOT;
  return withQuery(root + filled, query);
}

/** The URL of a GET route, for a link. It is also the route's key in `queryClient`. */
export function routeUrl<Path extends keyof Reads>(
  path: Path,
  ...request: Reads[Path]['request']
): string {
  return buildUrl(path, partsOf(request));
}

/** Resolves to a successful response, and throws a `RequestError` for any other. */
async function call(
  method: string,
  url: string,
  body: unknown,
  signal: AbortSignal | null,
): Promise<Response> {
  const headers = new Headers({ 'x-requested-with': 'console' });
  if (body !== undefined) headers.set('content-type', 'application/json');
  const request = { method, headers, body: JSON.stringify(body), signal };
  const response = await fetch(url, request).catch(() => undefined);
  if (!response) throw new RequestError(0, { error: 'The auditor does not answer' });
  if (response.ok) return response;

  // A 401 means that the login has ended. Reading the session again brings up the sign-in page.
  if (response.status === 401)
    void queryClient.invalidateQueries({ queryKey: [routeUrl('/session')] });
  const data = (await response.json().catch(() => undefined)) as ErrorBody | undefined;
  throw typeof data?.error === 'string'
    ? new RequestError(response.status, data)
    : notTheAuditor(response);
}

function notTheAuditor({ status }: Response): RequestError {
  return new RequestError(0, { error: `The auditor does not answer (HTTP ${status})` });
}

async function fetchJson<Data>(
  method: string,
  url: string,
  { body, timeoutMs = READ_TIMEOUT_MS }: RequestParts,
): Promise<Data> {
  const signal = method === 'GET' ? AbortSignal.timeout(timeoutMs) : null;
  const response = await call(method, url, body, signal);
  return response.json().catch(() => Promise.reject(notTheAuditor(response))) as Promise<Data>;
}

/** Posts to a route whose response arrives bit by bit. */
export async function openStream(
  path: string,
  body: unknown,
  signal: AbortSignal,
): Promise<NonNullable<Response['body']>> {
  return (await call('POST', ROOT + path, body, signal)).body!;
}

/** Calls a route once. Name the route as it is declared, such as `PATCH /moves/{id}`. */
export function send<Route extends keyof Writes>(
  route: Route,
  ...request: Writes[Route]['request']
): Promise<Writes[Route]['response']> {
  const [method, path] = route.split(' ') as [string, string];
  const parts = partsOf(request);
  return fetchJson(method, buildUrl(path, parts), parts);
}

/** Polls a GET route. If a request fails, the last response stays in `data`. */
export function useApi<Path extends keyof Reads>(
  path: Path,
  ...request: Reads[Path]['request']
): ApiQuery<Reads[Path]['response']> {
  const parts = partsOf(request);
  const url = buildUrl(path, parts);
  const { data, dataUpdatedAt, error, isPending } = useQuery<Reads[Path]['response'], RequestError>(
    {
      queryKey: [url],
      queryFn: () => fetchJson('GET', url, parts),
      refetchInterval: parts.refreshMs ?? REFRESH_MS,
      placeholderData: parts.keepPrevious ? keepPreviousData : undefined,
    },
  );
  // Until the first success, React Query clears the error at each poll. The last error is kept
  // here, so that its message does not flicker.
  const last = useRef({ url, error });
  if (!isPending || last.current.url !== url) last.current = { url, error };
  return { data, dataUpdatedAt, error: last.current.error };
}

/**
 * A mutation that reloads every query when it succeeds. `done` may return a sentence to show as
 * confirmation.
 */
export function useChange<Data, Input = void>(
  request: (input: Input) => Promise<Data>,
  done?: (data: Data) => string | void,
): ApiMutation<Data, Input> {
  // `isPending` changes only at the next render, which a double click or a held key can outrun.
  const underWay = useRef(false);
  const mutation = useMutation<Data, RequestError, Input>({
    mutationFn: request,
    onSettled: () => void (underWay.current = false),
    onSuccess(data) {
      void queryClient.invalidateQueries();
      const message = done?.(data);
      if (message) notifications.show({ message, color: 'teal' });
    },
  });
  const mutate: typeof mutation.mutate = (...input) => {
    if (underWay.current) return;
    underWay.current = true;
    mutation.mutate(...input);
  };
  return { ...mutation, mutate };
}
