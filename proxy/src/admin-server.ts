import http from 'node:http';
import type { Registry } from 'prom-client';
import type { LoadedStatus } from '@kafka-gatekeeper/crds';
import { messageOf } from '@kafka-gatekeeper/wire';

export interface AdminSource {
  readonly registry: Registry;
  /** Why clients should not be sent here, if there is a reason. */
  unready(): string | undefined;
  status(): LoadedStatus;
}

type Reply = [status: number, body: string, contentType?: string];

export function createAdminServer(source: AdminSource): http.Server {
  async function reply({ method, url = '' }: http.IncomingMessage): Promise<Reply> {
    if (method !== 'GET' && method !== 'HEAD') return [405, 'only GET is allowed\n'];
    switch (url.split('?')[0]) {
      case '/metrics':
        return [200, await source.registry.metrics(), source.registry.contentType];
      case '/healthz':
        return [200, 'ok\n'];
      case '/readyz': {
        const reason = source.unready();
        return [reason ? 503 : 200, `${reason ?? 'ok'}\n`];
      }
      case '/status':
        return [200, `${JSON.stringify(source.status())}\n`, 'application/json'];
      default:
        return [404, 'try /metrics, /healthz, /readyz or /status\n'];
    }
  }

  return http.createServer((request, response) => {
    void reply(request)
      .catch((error: unknown): Reply => [500, `${messageOf(error)}\n`])
      .then(([status, body, contentType = 'text/plain; charset=utf-8']) => {
        response.writeHead(status, { 'content-type': contentType }).end(body);
      });
  });
}
