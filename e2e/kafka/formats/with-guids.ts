import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { type Registry, reservePorts } from '../../src/index.ts';

/**
 * Confluent's serializers write the header framing only if the registry gives a schema a GUID, and
 * Apicurio does not. This gives each of its ids one. Returns the URL to use in place of its own.
 */
export async function withGuids(registry: Registry): Promise<string> {
  const ids = new Map<string, number>();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url!.replace(
      /guids\/([\w-]+)/,
      (_, guid: string) => `ids/${ids.get(guid)}`,
    );
    const reply = await fetch(registry.url + path, {
      method: request.method,
      headers: { 'content-type': 'application/json' },
      body: (await text(request)) || undefined,
    });
    const body = (await reply.json().catch(() => ({}))) as { id: number; guid?: string };
    if (request.method === 'POST' && reply.ok) {
      body.guid = randomUUID();
      ids.set(body.guid, body.id);
    }
    response.writeHead(reply.status, { 'content-type': 'application/json' });
    response.end(JSON.stringify(body));
  }

  const server = createServer((request, response) => void answer(request, response));
  const port = await reservePorts();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${port}`;
}
