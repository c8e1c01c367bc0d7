import { createServer, type Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';

/**
 * Reads and discards the rest of a refused upload, for as long as Node.js lets a request take. The
 * adapter would hang up after half a second, and a client that is still sending would lose the reason.
 */
export function serverFor(fetch: Parameters<typeof getRequestListener>[0]): Server {
  const answer = getRequestListener(fetch, { autoCleanupIncoming: false });
  return createServer((request, response) => {
    response.once('finish', () => request.removeAllListeners('data').resume());
    void answer(request, response);
  });
}
