import type { ProxyReport } from '../../server/quality/schemas.ts';
import { formatNames, plural } from '../ui/format.ts';

/**
 * Says which running proxies have other rules than the auditor, if any do. A sidecar is given only
 * its namespace's rules, so it is compared rule by rule, and not by its revision.
 */
export function revisionDifference(
  proxies: readonly ProxyReport[],
  revision: string | null | undefined,
): { title: string; detail: string; everywhere: boolean } | undefined {
  const running = proxies.filter(({ state }) => state === 'reporting');
  const gateways = running.filter((proxy) => !proxy.sidecar && proxy.revision !== revision);
  const sidecars = running.filter((proxy) => proxy.otherRules?.length);
  const count = gateways.length + sidecars.length;
  if (!revision || count === 0) return undefined;

  const sentences: string[] = [];
  if (gateways.length > 0) {
    const revisions = distinct(gateways.map((proxy) => proxy.revision));
    sentences.push(`Revision ${revisions} is in force on ${hostsOf(gateways)}.`);
    sentences.push(`The auditor has ${revision}.`);
  }
  if (sidecars.length > 0) {
    const rules = distinct(sidecars.flatMap((proxy) => proxy.otherRules!));
    sentences.push(`Another version of ${rules} is in force on ${hostsOf(sidecars)}.`);
  }
  const verb = count === 1 ? 'runs' : 'run';
  return {
    title: `${count} of ${plural(running.length, 'proxy', 'proxies')} ${verb} other rules than the auditor has`,
    detail: sentences.join(' '),
    everywhere: count === running.length,
  };
}

function distinct(names: readonly string[]): string {
  return formatNames([...new Set(names)]);
}

function hostsOf(proxies: readonly ProxyReport[]): string {
  return distinct(proxies.map(({ host }) => host));
}
