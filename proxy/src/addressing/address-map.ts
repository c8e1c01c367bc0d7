import type { Address } from '@kafka-gatekeeper/kafka';

/** `bootstrap.DOMAIN` or `broker-ID.DOMAIN`. */
const SERVER_NAME = /^(bootstrap|broker-(\d{1,10}))\.(.*)$/;

/** Where a client's connection is relayed to: the broker with this id, or any broker. */
export type Route = number | 'bootstrap';

export interface Addressing {
  readonly advertise?: string;
  /**
   * The brokers that have a proxy port. The first has the port after the bootstrap port, and so on.
   */
  readonly brokerIds: readonly number[];
  /** How many of the broker ports may be advertised to clients. */
  readonly advertisedPorts: number;
}

/** The broker addresses that clients see. They depend only on broker ids, so all proxies agree. */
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

  /**
   * The address that clients are given for a broker, or undefined if the proxy advertises no port
   * for it. If no host is configured, the host is `localAddress`, to which this client connected.
   */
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
    const [, label, id, domain] = SERVER_NAME.exec(serverName?.toLowerCase() ?? '') ?? [];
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
