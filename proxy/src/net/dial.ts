import { formatAddress, type Address, type Certificates } from '@kafka-gatekeeper/kafka';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Route } from '../addressing/address-map.ts';
import type { Directory } from '../addressing/directory.ts';
import { Link } from './link.ts';

const CONNECT_TIMEOUT_MS = 5000;

/** Opens the broker's side of a session. The client's own SASL login is relayed over it later. */
export async function dial(
  route: Route,
  directory: Directory,
  certificates?: Certificates,
): Promise<Link> {
  const causes = new Map<string, string>();

  async function tryEach(addresses: readonly (Address | undefined)[]): Promise<Link | undefined> {
    for (const address of addresses) {
      if (address === undefined || causes.has(formatAddress(address))) continue;
      try {
        return await Link.connect(address, CONNECT_TIMEOUT_MS, certificates?.current.context);
      } catch (error) {
        causes.set(formatAddress(address), messageOf(error));
        directory.markUnreachable(address);
      }
    }
    return undefined;
  }

  // A connection for one broker never falls back to another, since the client chose that broker.
  const candidates = (): (Address | undefined)[] =>
    route === 'bootstrap' ? directory.bootstrapAddresses() : [directory.addressOf(route)];

  let link = await tryEach(candidates());
  if (link === undefined) {
    await directory.refresh();
    link = await tryEach(candidates());
  }
  if (link) return link;
  if (causes.size === 0) throw new Error(`the cluster has no live broker with id ${route}`);
  throw new Error([...causes].map(([address, cause]) => `${address}: ${cause}`).join('; '));
}
