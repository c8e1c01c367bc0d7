/** Sends one GET to one replica of the registry, within a limit of time and of size. */
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { MAX_SCHEMA_BYTES } from '../schema.ts';
import type { Credentials } from './credentials.ts';
import { failureOfNetwork, timedOut } from './failure.ts';

export interface Response {
  readonly status: number;
  readonly isJson: boolean;
  /** Undefined if it is over the limit. */
  readonly body: string | undefined;
}

const TIMEOUT_MS = 10_000;
/** A schema comes as a JSON string, in which one byte can take six. */
const MAX_RESPONSE_BYTES = 8 * MAX_SCHEMA_BYTES;

const HEADERS = {
  accept: 'application/vnd.schemaregistry.v1+json, application/json',
  'user-agent': 'kafka-gatekeeper',
};

/** Rejects with a RegistryFailure. Once it has connected, a request keeps no process alive. */
export async function httpGet(
  base: string,
  path: string,
  options: Credentials & { signal: AbortSignal },
): Promise<Response> {
  const url = new URL(base);
  let request: http.ClientRequest | undefined;
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    request?.destroy();
  }, TIMEOUT_MS).unref();
  try {
    request = (url.protocol === 'https:' ? https : http).get(url, {
      ...options,
      path: url.pathname.replace(/\/$/, '') + path,
      headers: { ...HEADERS, ...options.headers },
    });
    request.on('socket', (socket) => socket.unref());
    // Once the response has begun, an error also ends its stream, and is handled there.
    request.on('error', () => {});
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const isJson = response.headers['content-type']?.includes('json') ?? false;
    return { status: response.statusCode!, isJson, body: await readBody(response) };
  } catch (error) {
    if (isLate) throw timedOut();
    // A server may close an idle connection just as it is used again.
    const isReset = (error as NodeJS.ErrnoException).code === 'ECONNRESET';
    if (isReset && request?.reusedSocket) return httpGet(base, path, options);
    throw failureOfNetwork(error);
  } finally {
    clearTimeout(timer);
  }
}

async function readBody(response: AsyncIterable<Buffer>): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    bytes += chunk.length;
    if (bytes > MAX_RESPONSE_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
