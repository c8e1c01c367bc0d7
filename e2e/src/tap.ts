/** A plaintext relay that shows a test each frame, and lets it hold or drop one. */
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import type { Address } from '@kafka-gatekeeper/kafka';
import { Produce, readRequestHeader } from '@kafka-gatekeeper/wire';
import { type ProxyOptions, type ProxyProcess, startProxy } from './proxy.ts';

export interface TappedRequest {
  apiKey: number;
  version: number;
  frame: Buffer;
}

/** For one connection. A frame travels on only when `pass` is called. */
export interface Interceptor {
  request?(request: TappedRequest, pass: () => void): void;
  response?(frame: Buffer, request: TappedRequest, pass: () => void): void;
}

export type Intercept = (client: Socket) => Interceptor;

function onFrames(socket: Socket, handle: (frame: Buffer) => void): void {
  let pending = Buffer.alloc(0);
  socket.on('data', (chunk: Buffer) => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readInt32BE()) {
      const frame = pending.subarray(0, 4 + pending.readInt32BE());
      pending = pending.subarray(frame.length);
      handle(frame);
    }
  });
}

function relay(client: Socket, target: Address, interceptor: Interceptor): void {
  const upstream = connect({ ...target, noDelay: true });
  const requests = new Map<number, TappedRequest>();
  onFrames(client, (frame) => {
    const request = { apiKey: frame.readInt16BE(4), version: frame.readInt16BE(6), frame };
    requests.set(frame.readInt32BE(8), request);
    const pass = (): void => void upstream.write(frame);
    if (interceptor.request) interceptor.request(request, pass);
    else pass();
  });
  onFrames(upstream, (frame) => {
    const request = requests.get(frame.readInt32BE(4))!;
    requests.delete(frame.readInt32BE(4));
    const pass = (): void => void client.write(frame);
    if (interceptor.response) interceptor.response(frame, request, pass);
    else pass();
  });
  client.on('error', () => {}).on('close', () => upstream.end());
  upstream.on('error', () => {}).on('close', () => client.end());
}

/** Listens until this process ends. */
export async function tap(listen: Address, target: Address, intercept: Intercept): Promise<void> {
  const server = createServer({ noDelay: true }, (c) => relay(c, target, intercept(c)));
  await once(server.listen(listen).unref(), 'listening');
}

const TAP_HOST = '127.0.0.2';

/** A proxy that advertises taps on its own ports. Clients must start at the `bootstrap` returned. */
export async function startTappedProxy(
  options: ProxyOptions,
  intercept: Intercept,
): Promise<{ proxy: ProxyProcess; bootstrap: string }> {
  const { args = [], brokerIds = [1, 2, 3] } = options;
  const proxy = await startProxy({ ...options, args: [...args, '--advertise', TAP_HOST] });
  for (const port of [proxy.port, ...brokerIds.map((id) => proxy.brokerPort(id))]) {
    await tap({ host: TAP_HOST, port }, { host: '127.0.0.1', port }, intercept);
  }
  return { proxy, bootstrap: `${TAP_HOST}:${proxy.port}` };
}

/** The first topic of a Produce request, and undefined for any other request. */
export function producedTopic({ apiKey, version, frame }: TappedRequest): string | undefined {
  if (apiKey !== Produce.key) return undefined;
  const body = frame.subarray(readRequestHeader(frame, Produce).bodyStart);
  return Produce.request.decode(body, version).topicData[0]?.name;
}
