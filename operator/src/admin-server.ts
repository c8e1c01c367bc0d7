import { createServer, type Server } from 'node:http';
import type { Registry } from 'prom-client';

export function createAdminServer(registry: Registry, isReady: () => boolean): Server {
  return createServer((request, response) => {
    const send = (status: number, body: string, type = 'text/plain'): void => {
      response.writeHead(status, { 'content-type': type }).end(body);
    };
    switch (request.url?.split('?')[0]) {
      case '/metrics':
        registry.metrics().then(
          (text) => send(200, text, registry.contentType),
          ({ message }: Error) => send(500, `${message}\n`),
        );
        return;
      case '/healthz':
        return send(200, 'ok\n');
      case '/readyz':
        return isReady() ? send(200, 'ok\n') : send(503, 'the webhook is not yet trusted\n');
      default:
        return send(404, 'try /metrics, /healthz or /readyz\n');
    }
  });
}
