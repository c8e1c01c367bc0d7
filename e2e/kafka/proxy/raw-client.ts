/** A client with no manners, for the requests that no real one sends on demand. */
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import {
  type Api,
  type BatchOptions,
  buildBatch,
  decodeResponse,
  type Draft,
  encodeRequest,
  Produce,
  type ProduceResponse,
} from '@kafka-gatekeeper/wire';
import { splitFrames } from '../../bench/load/connection.ts';

let correlationId = 0;

export function frameOf<Request>(api: Api<Request>, version: number, body: Draft<Request>): Buffer {
  return encodeRequest(api, { version, correlationId: ++correlationId, clientId: null }, body);
}

export function batchOf(values: (string | null)[], options?: BatchOptions): Buffer {
  return buildBatch(
    values.map((value) => ({ value: value === null ? null : Buffer.from(value) })),
    options,
  );
}

export function produceFrame(
  topic: string,
  records: Buffer,
  { acks = -1, version = 12 } = {},
): Buffer {
  const topicData = [{ name: topic, partitionData: [{ index: 0, records }] }];
  return frameOf(Produce, version, { acks, timeoutMs: 60_000, topicData });
}

type PartitionResponse = ProduceResponse['responses'][number]['partitionResponses'][number];

export class RawClient {
  readonly socket: Socket;
  readonly closed: Promise<unknown>;
  readonly #frames: AsyncGenerator<Buffer>;

  constructor(socket: Socket) {
    this.socket = socket.on('error', () => {});
    this.closed = new Promise((resolve) => socket.once('close', resolve));
    this.#frames = framesOf(socket);
  }

  static async connect(port: number): Promise<RawClient> {
    const socket = connect({ host: '127.0.0.1', port, noDelay: true });
    await once(socket, 'connect');
    return new RawClient(socket);
  }

  /** Resolves once the kernel has the bytes. */
  send(...frames: Buffer[]): Promise<void> {
    return new Promise((resolve) => this.socket.write(Buffer.concat(frames), () => resolve()));
  }

  /** The next frame, or undefined once the peer has closed. Nothing is read until this is called. */
  async next(): Promise<Buffer | undefined> {
    return (await this.#frames.next()).value as Buffer | undefined;
  }

  async receive<Response>(api: Api<unknown, Response>, version: number): Promise<Response> {
    const frame = await this.next();
    if (frame === undefined) throw new Error(`closed before the answer to ${api.name}`);
    return decodeResponse(api, version, frame);
  }

  async call<Request, Response>(
    api: Api<Request, Response>,
    version: number,
    body: Draft<Request>,
  ): Promise<Response> {
    await this.send(frameOf(api, version, body));
    return this.receive(api, version);
  }

  async acknowledgement(version = 12): Promise<PartitionResponse> {
    return (await this.receive(Produce, version)).responses[0]!.partitionResponses[0]!;
  }

  async produce(topic: string, records: Buffer, version = 12): Promise<PartitionResponse> {
    await this.send(produceFrame(topic, records, { version }));
    return this.acknowledgement(version);
  }

  [Symbol.dispose](): void {
    this.socket.destroy();
  }
}

async function* framesOf(socket: Socket): AsyncGenerator<Buffer> {
  const frames: Buffer[] = [];
  const take = splitFrames((frame) => frames.push(frame));
  try {
    for await (const chunk of socket) {
      take(chunk as Buffer);
      yield* frames.splice(0);
    }
  } catch {
    // A reset ends the frames as a FIN does.
  }
}
