import type { ClientIdentity } from './state.ts';

const MAX_INTERNED = 10_000;

/** Whether two connections can belong to one client. A client given as null matches any. */
export function maybeSameClient(a: ClientIdentity | null, b: ClientIdentity): boolean {
  if (a === null || a === b) return true;
  const sameName = a.id === b.id && a.principal === b.principal;
  return sameName && maybeSameSoftware(a, b) && equalOrUnknown(a.address, b.address);
}

/**
 * Whether two connections can use the same client library. An empty name matches any, since some
 * libraries name themselves on only one of their connections.
 */
export function maybeSameSoftware(a: ClientIdentity | null, b: ClientIdentity): boolean {
  return a === null || equalOrUnknown(a.software, b.software);
}

function equalOrUnknown(a: string, b: string): boolean {
  return a === b || a === '' || b === '';
}

/** Keeps one object for each client, however many partitions the client appears on. */
export class ClientPool {
  readonly #known = new Map<string, ClientIdentity>();

  intern(seen: Partial<ClientIdentity>): ClientIdentity {
    const { id = '', principal = '', software = '', address = '' } = seen;
    const { host = '', facility = '', advertised = '' } = seen;
    const client = { id, principal, software, address, host, facility, advertised };
    const key = JSON.stringify(client);
    if (this.#known.size >= MAX_INTERNED) this.#known.clear();
    if (!this.#known.has(key)) this.#known.set(key, client);
    return this.#known.get(key)!;
  }
}
