/** A real schema registry behind TLS and basic auth, at an address that pods can reach. */
import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { createAuthority, type Registry, reservePorts, startRegistry } from '../src/index.ts';
import { setting } from './kubectl.ts';

export interface SecuredRegistry {
  /** The registry itself, which takes no login. */
  registry: Registry;
  url: string;
  ca: string;
  /** The requests that were let through. */
  requests: { user: string; address: string; path: string }[];
  stop(): Promise<void>;
}

export async function startSecuredRegistry(
  passwords: Record<string, string>,
): Promise<SecuredRegistry> {
  const host = setting('E2E_HOST');
  const authority = await createAuthority();
  const { cert, key } = await authority.issue('registry', { hosts: [host] });
  const registry = await startRegistry();
  const target = new URL(registry.url);
  const requests: SecuredRegistry['requests'] = [];

  const front = createServer({ cert, key }, (asked, answer) => {
    const isSent = (user: string): boolean =>
      asked.headers.authorization === `Basic ${btoa(`${user}:${passwords[user]}`)}`;
    const user = Object.keys(passwords).find(isSent);
    if (user === undefined) return void answer.writeHead(401).end();
    const path = asked.url!;
    requests.push({ user, address: asked.socket.remoteAddress!, path });
    const forwarded = request(target, { path }, (reply) => {
      reply.pipe(answer.writeHead(reply.statusCode!, reply.headers));
    });
    forwarded.on('error', () => answer.destroy()).end();
  });
  const port = await reservePorts();
  await once(front.listen(port, host), 'listening');
  return {
    registry,
    url: `https://${host}:${port}${target.pathname}`,
    ca: authority.cert,
    requests,
    stop() {
      front.close().closeAllConnections();
      return registry.stop();
    },
  };
}
