import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { reservePorts } from '../ports.ts';
import type { Registry } from './registry.ts';

/** Stands in front of a registry, so that one test can take it away and count what is asked of it. */
export class RegistryRelay {
  /** Use this in place of the registry's URL. */
  readonly url: string;
  /** Every request, answered or not, such as `GET /schemas/ids/7`. */
  readonly requests: string[] = [];
  readonly #target: URL;
  readonly #server = createServer((asked, answer) => this.#receive(asked, answer));
  readonly #held: (() => void)[] = [];
  #state: 'relaying' | 'cut' | 'hanging' = 'relaying';

  private constructor(registry: Registry, origin: string) {
    this.#target = new URL(registry.url);
    this.url = origin + this.#target.pathname;
  }

  static async start(registry: Registry, host = '127.0.0.1'): Promise<RegistryRelay> {
    const port = await reservePorts();
    const relay = new RegistryRelay(registry, `http://${host}:${port}`);
    await once(relay.#server.listen(port, host).unref(), 'listening');
    return relay;
  }

  count(pattern = /./): number {
    return this.requests.filter((line) => pattern.test(line)).length;
  }

  /** Closes every connection, and each new one as soon as it asks for something. */
  cut(): void {
    this.#state = 'cut';
    this.#held.length = 0;
    this.#server.closeAllConnections();
  }

  /** Takes requests, and answers none until `restore`. */
  hang(): void {
    this.#state = 'hanging';
  }

  restore(): void {
    this.#state = 'relaying';
    for (const forward of this.#held.splice(0)) forward();
  }

  close(): void {
    this.#server.close();
    this.cut();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #receive(asked: IncomingMessage, answer: ServerResponse): void {
    this.requests.push(`${asked.method} ${asked.url?.replace(this.#target.pathname, '')}`);
    if (this.#state === 'cut') answer.destroy();
    else if (this.#state === 'hanging') this.#held.push(() => this.#forward(asked, answer));
    else this.#forward(asked, answer);
  }

  #forward(asked: IncomingMessage, answer: ServerResponse): void {
    if (answer.destroyed) return;
    const { method, headers, url: path } = asked;
    const forwarded = request(this.#target, { method, headers, path }, (reply) => {
      reply.on('error', () => answer.destroy());
      reply.pipe(answer.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    forwarded.on('error', () => answer.destroy());
    asked.pipe(forwarded);
  }
}
