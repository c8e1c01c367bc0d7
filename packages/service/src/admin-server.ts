import http from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Registry } from 'prom-client';
import { isKnownHost, isLoopback } from './loopback.ts';

export interface AdminSource {
  readonly registry: Registry;
  /** Why clients should not be sent here, if there is a reason. */
  unready(): string | undefined;
  /** Why the process cannot do its work although it runs, if there is a reason. */
  unhealthy?(): string | undefined;
  /** Without it, there is no `/status`. */
  status?(): object;
}

type Reply = [status: number, body: string, contentType?: string];

/** A liveness probe asks `/healthz?only=process`, so that it restarts nothing in vain. */
export function unhealthy(source: AdminSource, url: string): string | undefined {
  const query = new URLSearchParams(url.split('?')[1]);
  return query.get('only') === 'process' ? undefined : source.unhealthy?.();
}

export function createAdminServer(source: AdminSource): http.Server {
  const { registry } = source;
  let onLoopback = false;
  async function reply({ method, url = '', headers }: http.IncomingMessage): Promise<Reply> {
    if (onLoopback && !isKnownHost(headers.host))
      return [403, 'this port is on loopback, so ask for it by its IP address or as localhost\n'];
    if (method !== 'GET' && method !== 'HEAD') return [405, 'only GET is allowed\n'];
    const [path] = url.split('?');
    if (path === '/metrics') return [200, await registry.metrics(), registry.contentType];
    if (path === '/healthz' || path === '/readyz') {
      const reason = path === '/healthz' ? unhealthy(source, url) : source.unready();
      return [reason ? 503 : 200, `${reason ?? 'ok'}\n`];
    }
    if (path === '/status' && source.status) {
      return [200, `${JSON.stringify(source.status())}\n`, 'application/json'];
    }
    return [404, `try /metrics, /healthz${source.status ? ', /status' : ''} or /readyz\n`];
  }

  const server = http.createServer((request, response) => {
    void reply(request)
      .catch(({ message }: Error): Reply => [500, `${message}\n`])
      .then(([status, body, contentType = 'text/plain; charset=utf-8']) => {
        response.writeHead(status, { 'content-type': contentType }).end(body);
      });
  });
  return server.on('listening', () => {
    onLoopback = isLoopback((server.address() as AddressInfo).address);
  });
}
