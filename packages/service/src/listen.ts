import { once } from 'node:events';
import { isIPv6, type AddressInfo, type Server } from 'node:net';
import { messageOf } from '@kafka-gatekeeper/wire';

/** Room for the connections of all clients, which arrive together after a restart. */
const BACKLOG = 4096;

interface HostAndPort {
  readonly host: string;
  readonly port: number;
}

/**
 * Opens a port, and resolves to its HOST:PORT. For port 0 that is the port that the system chose.
 * `flag` is the command-line flag that an error tells the user to check.
 */
export async function listen(server: Server, address: HostAndPort, flag: string): Promise<string> {
  const { host, port } = address;
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), 'listening');
  } catch (error) {
    throw listenError(address, flag, error);
  }
  return format({ host, port: (server.address() as AddressInfo).port });
}

export function listenError(address: HostAndPort, flag: string, cause: unknown): Error {
  return new Error(`cannot listen on ${format(address)} (see ${flag}): ${messageOf(cause)}`);
}

function format({ host, port }: HostAndPort): string {
  return isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
}
