import type { IncomingMessage } from 'node:http';

/** The limit on a JSON body, well above the largest Pod object or proxy `/status` response. */
const MAX_BYTES = 8 * 1024 * 1024;

/**
 * Parses an HTTP body as JSON. The size is limited, because the sender may be any pod in the
 * cluster.
 */
export async function readJson(message: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of message as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw new Error(`the body is larger than ${MAX_BYTES} bytes`);
    chunks.push(chunk);
  }
  return JSON.parse(Buffer.concat(chunks).toString());
}
