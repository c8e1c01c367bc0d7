import type { IncomingMessage } from 'node:http';

/** Well above the largest pod, and the status of a proxy whose ConfigMaps are full. */
const MAX_BYTES = 8 * 1024 * 1024;

/** Bounded, because the other end may be any pod of the cluster. */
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
