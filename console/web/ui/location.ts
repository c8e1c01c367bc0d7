/** Everything that selects a view is kept in the URL, so that any view can be linked to. */
import type { SeriesId } from '@kafka-gatekeeper/monitors/view';
import { useLocation, useNavigate } from 'react-router';
import { pathSegment, withQuery } from './url.ts';

/** Browsers resolve "." and ".." in a path even if encoded, so such a name goes in the query. */
export const isDotName = (name: string): boolean => name === '.' || name === '..';

function pathToName(parent: string, name: string): string {
  return isDotName(name) ? `${parent}/-?name=${name}` : `${parent}/${pathSegment(name)}`;
}

export const paths = {
  owner: (name: string): string => pathToName('/owners', name),
  rule: (name: string): string => `/rules/${pathSegment(name)}`,
  series: ({ rule, monitor, topic, owner }: SeriesId): string =>
    withQuery('/monitors/series', { rule, monitor, topic, owner: owner ?? undefined }),
  auditTopic: (name: string): string => `/audit/topics/${pathSegment(name)}`,
  finding: (id: string): string => `/audit/findings/${pathSegment(id)}`,
  broker: (id: number): string => `/brokers/${id}`,
  topic: (name: string): string => `/topics/${pathSegment(name)}`,
  group: (name: string): string => pathToName('/groups', name),
  move: (id: string): string => `/moves/${pathSegment(id)}`,
};

/**
 * Returns the decoded last segment of the URL's path. React Router's `useParams` is not used,
 * because it turns a literal "%2F" in a name into a slash.
 */
export function useLastPathSegment(): string {
  const { pathname, search } = useLocation();
  const last = pathname.replace(/\/+$/, '').split('/').at(-1)!;
  if (last === '-') return new URLSearchParams(search).get('name') ?? last;
  try {
    return decodeURIComponent(last);
  } catch {
    return last;
  }
}

export function useParameter(name: string): string | undefined {
  return new URLSearchParams(useLocation().search).get(name) ?? undefined;
}

type Parameters = Record<string, string | undefined>;

/**
 * Returns the current URL with some parameters changed. An undefined value removes its parameter.
 */
export function urlWithParameters(changes: Parameters): string {
  const parameters = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) parameters.delete(name);
    else parameters.set(name, value);
  }
  return parameters.size > 0 ? `${location.pathname}?${parameters}` : location.pathname;
}

export function useSetParameters(): (changes: Parameters) => void {
  const navigate = useNavigate();
  return (changes) => void navigate(urlWithParameters(changes), { replace: true });
}
