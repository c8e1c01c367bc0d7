import http from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Registry } from 'prom-client';
import { isKnownHost, isLoopback } from './loopback.ts';

export interface AdminSource {
  readonly registry: Registry;
  /** The reason for which `/readyz` fails, or undefined if the process can serve clients. */
  unready(): string | undefined;
  /** The reason for which `/healthz` fails: the process runs, but cannot do its work. */
  unhealthy?(): string | undefined;
  /** The body of `/status`. Without this method the server has no such route. */
  status?(): object;
}

type Reply = [status: number, body: string, contentType?: string];

/**
 * Why `/healthz` fails, if it does. A liveness probe adds `?only=process`, which always passes,
 * because a restart would not cure what `source.unhealthy` reports.
 */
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
