/** A client connection that does as little as it can, since it shares the cores with the proxy. */
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';

export interface Target {
  readonly port: number;
  readonly ca?: string;
}

/** Makes a `data` listener that calls `onFrame` for each whole frame. */
export function splitFrames(onFrame: (frame: Buffer) => void): (chunk: Buffer) => void {
  let pieces: Buffer[] = [];
  let missing = 0;
  return (chunk) => {
    pieces.push(chunk);
    missing -= chunk.length;
    if (missing > 0) return;
    let rest = pieces.length === 1 ? chunk : Buffer.concat(pieces);
    for (;;) {
      const length = rest.length < 4 ? 4 : rest.readInt32BE() + 4;
      missing = length - rest.length;
      if (missing > 0) break;
      onFrame(rest.subarray(0, length));
      rest = rest.subarray(length);
    }
    pieces = rest.length === 0 ? [] : [rest];
  };
}

export class Connection {
  readonly #socket: net.Socket;
  readonly #waiting: PromiseWithResolvers<Buffer>[] = [];
  #correlationId = 0;

  static async open({ port, ca }: Target): Promise<Connection> {
    const socket = ca
      ? tls.connect({ host: '127.0.0.1', port, ca })
      : net.connect(port, '127.0.0.1');
    await once(socket, ca ? 'secureConnect' : 'connect');
    return new Connection(socket.setNoDelay());
  }

  private constructor(socket: net.Socket) {
    this.#socket = socket;
    socket.on(
      'data',
      splitFrames((frame) => this.#waiting.shift()!.resolve(frame)),
    );
    let failure = new Error('the connection closed');
    socket.on('error', (error) => (failure = error));
    socket.on('close', () => this.#waiting.forEach(({ reject }) => reject(failure)));
  }

  /** Sends a request, after overwriting the correlation id in `frame`. */
  request(frame: Buffer): Promise<Buffer> {
    const response = Promise.withResolvers<Buffer>();
    this.#waiting.push(response);
    frame.writeInt32BE(++this.#correlationId, 8);
    this.#socket.write(frame);
    return response.promise;
  }

  [Symbol.dispose](): void {
    this.#socket.destroy();
  }
}
