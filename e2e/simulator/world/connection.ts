import type { TappedConnection } from './gateway.ts';
import type { Proxy } from './proxy.ts';
import type { World } from './world.ts';

export interface ClientProgram {
  readonly name: string;
  readonly id: string;
  readonly software: string;
  readonly host: string;
  /** The connection goes around the gateway. */
  readonly direct: boolean;
}

/** One connection to a broker. Its two ends learn at different times that it has closed. */
export class Connection {
  readonly proxy: Proxy | undefined;
  /** As the client sees it. */
  isOpen = true;
  readonly #world: World;
  /** As its proxy's reports number it. */
  readonly #number: number = 0;
  #tapped: TappedConnection | undefined;
  #reachesBroker = true;
  #requests = 0;
  #busyUntil = 0;

  constructor(world: World, { id, software, host, direct }: ClientProgram) {
    this.#world = world;
    if (direct) return;
    // A load balancer picks the proxy, and most hide the client's address behind one of their own.
    const address = world.trustsAddresses ? host : `10.0.0.${world.random.between(1, 3)}`;
    this.proxy = world.random.pick(world.proxies);
    this.#number = this.proxy.accepted++;
    this.proxy.connections.add(this);
    this.#tapped = this.proxy.tap.connect({ id, software, address });
  }

  /** Undefined around the gateway, and once the proxy has seen the connection close. */
  get tapped(): TappedConnection | undefined {
    return this.#tapped;
  }

  /** Whether a response can still be written, though nobody may be there to read it. */
  get takesResponses(): boolean {
    return this.#reachesBroker;
  }

  get awaitsResponse(): boolean {
    return this.#requests > 0;
  }

  get name(): string {
    return this.proxy ? `${this.proxy.name}#${this.#number}` : 'no proxy';
  }

  /**
   * A request that the broker acts on even if the connection closes meanwhile. `act` returns what
   * the proxy does with the response. `done` is told whether the client got it.
   */
  request(act: () => (() => void) | undefined, done?: (answered: boolean) => void): void {
    const world = this.#world;
    const actsAt = Math.max(world.now, this.#busyUntil) + world.random.between(1, 15);
    this.#busyUntil = actsAt + world.random.between(1, 15);
    const answerDelay = this.#busyUntil - actsAt;
    this.#requests++;
    world.after(actsAt - world.now, () => {
      const respond = act();
      world.after(answerDelay, () => {
        this.#requests--;
        if (this.proxy) respond?.();
        done?.(this.isOpen);
      });
    });
  }

  /** The client closes it. When the client's host dies, the proxy is slow to notice. */
  close(hostHasDied = false): void {
    if (!this.isOpen) return;
    const noticedAfterMs = hostHasDied ? 30_000 : this.#world.random.between(1, 20);
    this.isOpen = false;
    this.#world.after(noticedAfterMs, () => this.drop(true));
  }

  /** The proxy's end closes. */
  drop(byClient: boolean): void {
    this.isOpen = this.#reachesBroker = false;
    this.#tapped?.close(byClient);
    this.#tapped = undefined;
    this.proxy?.connections.delete(this);
  }
}
