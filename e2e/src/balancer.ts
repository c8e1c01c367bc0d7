import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';

const SLOW_CHUNK_MS = 100;

/** A TCP load balancer in front of the replicas, and the network's faults. */
export class Balancer {
  /** Every connection is slow while this is set. */
  slow = false;
  readonly #links = new Set<{ client: Socket; replica: Socket; silent: boolean }>();
  #turn = 0;

  /** Spreads connections to a port over the same port of each replica. */
  async listen(host: string, port: number, replicaHosts: string[]): Promise<void> {
    const server = createServer({ noDelay: true }, (client) => {
      const target = replicaHosts[this.#turn++ % replicaHosts.length];
      this.#join(client, connect({ host: target, port, noDelay: true }));
    });
    await once(server.listen(port, host).unref(), 'listening');
  }

  /** Closes every connection. */
  cut(): void {
    for (const { client } of this.#links) client.destroy();
  }

  /** Resets every second connection. */
  reset(): void {
    for (const { client, replica } of this.#half()) {
      client.resetAndDestroy();
      replica.destroy();
    }
  }

  /**
   * Makes every second connection swallow its bytes. The function returned closes only the clients'
   * ends, so the replicas are left with half-open connections.
   */
  silence(): () => void {
    const links = this.#half();
    for (const link of links) link.silent = true;
    return () => links.forEach(({ client }) => client.destroy());
  }

  #half() {
    return [...this.#links].filter(({ silent }, index) => !silent && index % 2 === 0);
  }

  #join(client: Socket, replica: Socket): void {
    const link = { client, replica, silent: false };
    this.#links.add(link);
    for (const [from, to] of [
      [client, replica],
      [replica, client],
    ] as const) {
      from.on('error', () => {});
      from.on('data', (chunk) => {
        if (link.silent) return;
        to.write(chunk);
        if (!this.slow) return;
        from.pause();
        setTimeout(() => from.resume(), SLOW_CHUNK_MS);
      });
      from.on('close', () => {
        this.#links.delete(link);
        if (!link.silent) to.destroySoon();
      });
    }
  }
}
