import net from 'node:net';
import type { Address } from '@kafka-gatekeeper/kafka';
import { listen } from '@kafka-gatekeeper/service';

/** Listens on the bootstrap port, and on one port after it for each broker. */
export class Listeners {
  readonly #first: Address;
  readonly #accept: (socket: net.Socket) => void;
  readonly #onError: (error: Error) => void;
  readonly #servers: net.Server[] = [];
  #closed = false;

  constructor(
    first: Address,
    accept: (socket: net.Socket) => void,
    onError: (error: Error) => void,
  ) {
    this.#first = first;
    this.#accept = accept;
    this.#onError = onError;
  }

  /** Opens the ports that are still missing for this many brokers. Calls must not overlap. */
  async cover(brokers: number): Promise<void> {
    while (this.#servers.length <= brokers && !this.#closed) {
      const server = net.createServer({ pauseOnConnect: true, allowHalfOpen: true }, this.#accept);
      const address = { host: this.#first.host, port: this.#first.port + this.#servers.length };
      await listen(server, address, '--listen and --broker-ids');
      this.#servers.push(server.on('error', this.#onError));
    }
  }

  close(): void {
    this.#closed = true;
    for (const server of this.#servers) server.close();
  }
}
