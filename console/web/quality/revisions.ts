import type { ProxyReport } from '../../server/quality/schemas.ts';
import { formatNames, plural } from '../ui/format.ts';

/**
 * Says which running proxies have other rules than the auditor, if any do. A sidecar is given only
 * its namespace's rules, so its revision differs by design.
 */
export function revisionDifference(
  proxies: readonly ProxyReport[],
  revision: string | null | undefined,
): { title: string; detail: string; everywhere: boolean } | undefined {
  const running = proxies.filter(({ state, sidecar }) => state === 'reporting' && !sidecar);
  const differing = running.filter((proxy) => proxy.revision !== revision);
  if (!revision || differing.length === 0) return undefined;
  const hosts = formatNames([...new Set(differing.map(({ host }) => host))]);
  const revisions = formatNames([...new Set(differing.map((proxy) => proxy.revision))]);
  const verb = differing.length === 1 ? 'runs' : 'run';
  return {
    title: `${differing.length} of ${plural(running.length, 'proxy', 'proxies')} ${verb} other rules than the auditor has`,
    detail: `Revision ${revisions} is in force on ${hosts}. The auditor has ${revision}.`,
    everywhere: differing.length === running.length,
  };
}
