import type net from 'node:net';
import tls from 'node:tls';
import type { Certificates } from '@kafka-gatekeeper/kafka';

const HANDSHAKE_RECORD = 0x16;

/** Names the most likely cause of a failed handshake. */
function explain(error: NodeJS.ErrnoException & { reason?: string }): string {
  if (/ALERT_(UNKNOWN_CA|CERTIFICATE_|BAD_CERTIFICATE)/.test(error.code ?? '')) {
    return `the client does not trust the gateway's certificate (${error.reason})`;
  }
  if (error.code === 'ECONNRESET') {
    return "the client left during the TLS handshake; does it trust the gateway's certificate?";
  }
  return `TLS: ${error.reason ?? error.message}`;
}

export interface TlsEvents {
  accepted(socket: tls.TLSSocket): void;
  refused(socket: net.Socket, cause: string): void;
}

/** Terminates clients' TLS. It opens no port itself, and is handed the sockets of all ports. */
export class TlsTerminator {
  readonly #certificates: Certificates;
  readonly #server: tls.Server;
  readonly #timeoutMs: number;
  readonly #events: TlsEvents;

  constructor(certificates: Certificates, handshakeTimeout: number, events: TlsEvents) {
    this.#certificates = certificates;
    this.#timeoutMs = handshakeTimeout;
    this.#events = events;
    const requestCert = certificates.files.caFile !== undefined;
    // Node would drop a bad client certificate without saying why, so the check is made here.
    const options = {
      ...certificates.current.pem,
      handshakeTimeout,
      requestCert,
      rejectUnauthorized: false,
    };
    this.#server = tls.createServer(options, (socket) => {
      if (!requestCert || socket.authorized) return events.accepted(socket);
      const cause = socket.getPeerX509Certificate()
        ? `the client's certificate is not accepted: ${String(socket.authorizationError)}`
        : 'the client sent no certificate';
      events.refused(socket, cause);
    });
    this.#server.on('tlsClientError', (error, socket) => events.refused(socket, explain(error)));
  }

  /** Starts the handshake. The promise resolves only when the connection has closed. */
  handshake(socket: net.Socket): Promise<void> {
    const silent = (): void => this.#events.refused(socket, 'the client sent nothing');
    socket.on('error', () => {}).setTimeout(this.#timeoutMs, silent);
    socket.once('readable', () => {
      const start = socket.read() as Buffer | null;
      // A load balancer's health check connects and leaves, and is no error.
      if (start === null) return void socket.destroy();
      if (start[0] !== HANDSHAKE_RECORD)
        return this.#events.refused(socket, 'the client sent plaintext to a TLS port');
      socket.setTimeout(0).unshift(start);
      this.#server.emit('connection', socket);
    });
    return new Promise((resolve) => socket.once('close', () => resolve()));
  }

  /** New connections get the certificates that are now loaded. Open ones are untouched. */
  refresh(): void {
    this.#server.setSecureContext(this.#certificates.current.pem);
  }
}
