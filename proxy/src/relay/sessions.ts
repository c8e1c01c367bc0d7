import type net from 'node:net';
import type { TLSSocket } from 'node:tls';
import { formatAddress, type Certificates } from '@kafka-gatekeeper/kafka';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Gateway } from '../gateway.ts';
import { dial } from '../net/dial.ts';
import { Link } from '../net/link.ts';
import { TlsTerminator } from '../net/tls-terminator.ts';
import { Conversation } from '../protocol/conversation.ts';
import { Session } from './session.ts';

const SWEEP_MS = 1000;

/** Admits clients, pairs each with a broker connection, and tracks the open sessions. */
export class Sessions {
  readonly tls: TlsTerminator | undefined;
  readonly #gateway: Gateway;
  readonly #relayCertificates: Certificates | undefined;
  readonly #open = new Set<Session>();
  readonly #sweeper: NodeJS.Timeout;
  /**
   * The open client connections, including those still in a TLS handshake or waiting for a broker.
   */
  #admitted = 0;
  #draining = false;

  constructor(
    gateway: Gateway,
    clientCertificates?: Certificates,
    relayCertificates?: Certificates,
  ) {
    this.#gateway = gateway;
    this.#relayCertificates = relayCertificates;
    this.tls =
      clientCertificates &&
      new TlsTerminator(clientCertificates, gateway.limits.frameTimeoutMs, {
        accepted: (socket) => void this.#serve(socket),
        refused: (socket, cause) => this.#refuse(socket, 'tls', cause),
      });
    this.#sweeper = setInterval(() => {
      const now = Date.now();
      for (const session of this.#open) session.checkTimeouts(now);
    }, SWEEP_MS);
  }

  get count(): number {
    return this.#admitted;
  }

  accept(socket: net.Socket): void {
    const { maxConnections } = this.#gateway.limits;
    // A client that reset its connection while it was queued has no address any more.
    if (socket.remoteAddress === undefined) return void socket.destroy();
    if (this.#gateway.peers?.allows(socket.remoteAddress) === false) {
      return this.#refuse(socket, 'address', 'its address is outside --allow-from');
    }
    if (this.#admitted >= maxConnections) {
      return this.#refuse(
        socket,
        'limit',
        `${maxConnections} connections are open (--max-connections)`,
      );
    }
    this.#admitted++;
    this.#gateway.metrics.connectionsAccepted.inc();
    const closed = this.tls ? this.tls.handshake(socket) : this.#serve(socket);
    void closed.finally(() => this.#admitted--);
  }

  async drain(): Promise<void> {
    this.#draining = true;
    const { drainTimeoutMs } = this.#gateway.limits;
    const deadline = setTimeout(() => {
      for (const session of this.#open) session.destroy();
    }, drainTimeoutMs);
    // Half of the time is left for the requests that wait behind a held one.
    for (const session of this.#open) session.drain(drainTimeoutMs / 2);
    await Promise.all([...this.#open].map((session) => session.closed));
    clearTimeout(deadline);
    clearInterval(this.#sweeper);
  }

  async #serve(socket: net.Socket): Promise<void> {
    const { addresses, directory, log, metrics } = this.#gateway;
    // The client may have disconnected during its TLS handshake.
    if (socket.remoteAddress === undefined) return void socket.destroy();
    const serverName = (socket as TLSSocket).servername || undefined;
    const route = addresses.routeOf(socket.localPort!, serverName);
    if (route === undefined)
      return this.#refuse(socket, 'tls', addresses.explainUnknown(serverName));
    const address = peerOf(socket);
    const conversation = new Conversation(this.#gateway, { address }, socket.localAddress!);
    const client = Link.accept(socket);

    let broker: Link;
    try {
      broker = await dial(route, directory, this.#relayCertificates);
    } catch (error) {
      metrics.upstreamErrors.inc({ reason: 'connect' });
      log.write(
        'warn',
        { client: address, route, cause: messageOf(error) },
        'cannot reach the broker',
      );
      return client.destroy();
    }
    if (this.#draining || client.destroyed) {
      client.destroy();
      return broker.destroy();
    }
    const session = new Session(client, broker, conversation, this.#gateway);
    this.#open.add(session);
    await session.closed;
    this.#open.delete(session);
  }

  #refuse(socket: net.Socket, reason: string, cause: string): void {
    this.#gateway.metrics.connectionErrors.inc({ reason });
    this.#gateway.log.write('warn', { client: peerOf(socket), cause }, 'refused a connection');
    socket.destroy();
  }
}

function peerOf({ remoteAddress, remotePort }: net.Socket): string {
  return remoteAddress ? formatAddress({ host: remoteAddress, port: remotePort! }) : 'gone';
}
