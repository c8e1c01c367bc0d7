import { once } from 'node:events';
import type net from 'node:net';
import tls from 'node:tls';
import type { Certificates } from '@kafka-gatekeeper/wire';

const CAUSES: Record<string, string> = {
  ERR_SSL_WRONG_VERSION_NUMBER: 'the client sent plaintext to a TLS port',
  ERR_SSL_PACKET_LENGTH_TOO_LONG: 'the client sent plaintext to a TLS port',
  ERR_SSL_HTTP_REQUEST: 'the client sent plaintext HTTP to a TLS port',
  ERR_SSL_TLSV1_ALERT_UNKNOWN_CA: "the client does not trust the gateway's certificate",
  ERR_SSL_SSLV3_ALERT_CERTIFICATE_UNKNOWN: "the client does not trust the gateway's certificate",
  'ERR_SSL_SSL/TLS_ALERT_CERTIFICATE_UNKNOWN':
    "the client does not trust the gateway's certificate",
  ERR_TLS_HANDSHAKE_TIMEOUT: 'the TLS handshake took too long',
  ECONNRESET: "the client left during the TLS handshake; does it trust the gateway's certificate?",
};

export interface TlsFrontEvents {
  accepted(socket: tls.TLSSocket): void;
  refused(socket: net.Socket, cause: string): void;
}

/** Ends clients' TLS for all ports. It listens on none itself. */
export class TlsFront {
  readonly #certificates: Certificates;
  readonly #server: tls.Server;

  constructor(certificates: Certificates, handshakeTimeout: number, events: TlsFrontEvents) {
    this.#certificates = certificates;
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
    this.#server.on(
      'tlsClientError',
      (error: NodeJS.ErrnoException & { reason?: string }, socket) => {
        events.refused(socket, CAUSES[error.code ?? ''] ?? `TLS: ${error.reason ?? error.message}`);
      },
    );
  }

  /** Resolves when the connection is gone. */
  async handshake(socket: net.Socket): Promise<void> {
    this.#server.emit('connection', socket);
    await once(socket, 'close').catch(() => {});
  }

  /** New connections get the certificates that are now loaded. Open ones are untouched. */
  refresh(): void {
    this.#server.setSecureContext(this.#certificates.current.pem);
  }
}
