import type { Client } from './state.ts';

const MOST_KNOWN = 10_000;

/** Whether two connections can be one client's. Some clients name their software on only one. */
export function sameClient(a: Client | null, b: Client): boolean {
  if (a === null || a === b) return true;
  const sameName = a.id === b.id && a.principal === b.principal;
  return sameName && sameSoftware(a, b) && agree(a.address, b.address);
}

export function sameSoftware(a: Client | null, b: Client): boolean {
  return a === null || agree(a.software, b.software);
}

function agree(a: string, b: string): boolean {
  return a === b || a === '' || b === '';
}

/** One object for each client, however many partitions it appears on. */
export class Clients {
  readonly #known = new Map<string, Client>();

  intern(seen: Partial<Client>): Client {
    const { id = '', principal = '', software = '', address = '' } = seen;
    const { host = '', facility = '', advertised = '' } = seen;
    const client = { id, principal, software, address, host, facility, advertised };
    const key = JSON.stringify(client);
    if (this.#known.size >= MOST_KNOWN) this.#known.clear();
    if (!this.#known.has(key)) this.#known.set(key, client);
    return this.#known.get(key)!;
  }
}
