import type { Address } from '@kafka-gatekeeper/kafka';

/** A broker's id, or any broker. */
export type Route = number | 'bootstrap';

export interface Addressing {
  readonly advertise?: string;
  /** The k-th id has the k-th port after the bootstrap port. */
  readonly brokerIds: readonly number[];
  /** How many of those ports clients may be told of. */
  readonly advertisedPorts: number;
}

/** The addresses that clients see. They follow from broker ids alone, so replicas always agree. */
export class AddressMap {
  addressing: Addressing;
  readonly #port: number;
  readonly #sniDomain: string | undefined;

  constructor(bootstrapPort: number, addressing: Addressing, sniDomain?: string) {
    this.addressing = addressing;
    this.#port = bootstrapPort;
    this.#sniDomain = sniDomain?.toLowerCase();
  }

  serves(brokerId: number): boolean {
    return this.addressOf(brokerId, '') !== undefined;
  }

  /** `localAddress` is where this client reached us: the best guess when none is advertised. */
  addressOf(brokerId: number, localAddress: string): Address | undefined {
    if (this.#sniDomain) return { host: `broker-${brokerId}.${this.#sniDomain}`, port: this.#port };
    const { advertise, brokerIds, advertisedPorts } = this.addressing;
    const index = brokerIds.indexOf(brokerId);
    if (index < 0 || index >= advertisedPorts) return undefined;
    return {
      host: advertise ?? localAddress.replace(/^::ffff:/, ''),
      port: this.#port + 1 + index,
    };
  }

  routeOf(localPort: number, serverName?: string): Route | undefined {
    if (this.#sniDomain === undefined) {
      return localPort === this.#port
        ? 'bootstrap'
        : this.addressing.brokerIds[localPort - this.#port - 1];
    }
    const [, label, id, domain] =
      /^(bootstrap|broker-(\d{1,10}))\.(.*)$/.exec(serverName?.toLowerCase() ?? '') ?? [];
    if (domain !== this.#sniDomain) return undefined;
    return label === 'bootstrap' ? label : Number(id);
  }

  explainUnknown(serverName?: string): string {
    if (this.#sniDomain === undefined) return 'this port has no broker id yet';
    const problem = serverName
      ? `unknown server name ${serverName}`
      : 'the client sent no server name';
    return `${problem}; use bootstrap.${this.#sniDomain}`;
  }
}
