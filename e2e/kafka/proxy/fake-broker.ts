/** For what a real broker cannot be made to do: speak from the future, or stop reading. */
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { ApiVersions, encodeResponse, Metadata, readRequestHeader } from '@kafka-gatekeeper/wire';
import { type ProxyProcess, startProxy } from '../../src/index.ts';
import { costRule } from '../billing.ts';
import { RawClient } from './raw-client.ts';

export const FUTURE_TAG = { tag: 9000, data: Buffer.from('from the future') };

function answer(frame: Buffer, port: number): Buffer | undefined {
  const [apiKey, version] = [frame.readInt16BE(4), frame.readInt16BE(6)];
  if (apiKey === ApiVersions.key) {
    const apiKeys = [0, 1, 3, 18, 10_000].map((key) => ({ apiKey: key, maxVersion: 99 }));
    const header = readRequestHeader(frame, ApiVersions);
    return encodeResponse(ApiVersions, header, { apiKeys, unknownTags: [FUTURE_TAG] });
  }
  if (apiKey !== Metadata.key) return undefined;
  const brokers = [{ nodeId: 1, host: '127.0.0.1', port, unknownTags: [FUTURE_TAG] }];
  const header = { version, correlationId: frame.readInt32BE(8) };
  return encodeResponse(Metadata, header, { brokers, unknownTags: [FUTURE_TAG] });
}

/** The broker has id 1. `other` gets every request but ApiVersions and Metadata, one at a time. */
export async function proxyToFakeBroker(
  other: (frame: Buffer, peer: RawClient) => Promise<void>,
  args: string[] = [],
): Promise<ProxyProcess> {
  const server = createServer((socket) => void serve(new RawClient(socket)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  async function serve(peer: RawClient): Promise<void> {
    for (let frame = await peer.next(); frame; frame = await peer.next()) {
      const response = answer(frame, port);
      await (response ? peer.send(response) : other(frame, peer));
    }
  }
  const proxy = await startProxy({
    upstream: `127.0.0.1:${port}`,
    rules: [costRule('cost', ['costs'])],
    args,
  });
  onTestFinished(async () => {
    await proxy.kill();
    server.close();
  });
  return proxy;
}
