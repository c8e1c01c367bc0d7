import { createServer, type Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';

/**
 * Creates a server that reads and discards the rest of a refused upload. Hono's adapter would close
 * the socket after half a second, and a client that is still sending would never see the error.
 */
export function serverFor(fetch: Parameters<typeof getRequestListener>[0]): Server {
  const answer = getRequestListener(fetch, { autoCleanupIncoming: false });
  return createServer((request, response) => {
    response.once('finish', () => request.removeAllListeners('data').resume());
    void answer(request, response);
  });
}
