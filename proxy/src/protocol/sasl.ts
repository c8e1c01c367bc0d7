/** Follows a client's login, which is relayed untouched. Tokens are never kept or logged. */
import { decodeResponse, SaslAuthenticate, SaslHandshake } from '@kafka-gatekeeper/wire';
import type { ConnectedClient } from '../extension.ts';
import type { ThrottledLog } from '@kafka-gatekeeper/service';
import { ProtocolError, type Exchange } from '../relay/exchange.ts';

/**
 * How many tokens a client sends with each mechanism. After SaslHandshake v0, tokens travel with no
 * Kafka header, and nothing marks the last one. If the proxy expected too many, a Produce request
 * would pass unchecked as a token. So only these mechanisms may use v0.
 */
const RAW_TOKEN_COUNTS = new Map([
  ['PLAIN', 1],
  ['OAUTHBEARER', 1],
  ['SCRAM-SHA-256', 2],
  ['SCRAM-SHA-512', 2],
]);

export class SaslLogin {
  /**
   * True during a login with SaslHandshake v0, when the next frame may be a token with no header.
   */
  mayBeToken = false;
  #rawTokensLeft = 0;
  #mechanism = '';
  #claimed: string | undefined;
  readonly #client: ConnectedClient;
  readonly #log: ThrottledLog;

  constructor(client: ConnectedClient, log: ThrottledLog) {
    this.#client = client;
    this.#log = log;
  }

  get expectsRawToken(): boolean {
    return this.#rawTokensLeft > 0;
  }

  handshake(body: Buffer, version: number): Exchange {
    const { mechanism } = SaslHandshake.request.decode(body, version);
    this.#mechanism = mechanism.slice(0, 32);
    this.#claimed = undefined;
    const rawTokens = version === 0 ? RAW_TOKEN_COUNTS.get(mechanism) : 0;
    if (rawTokens === undefined) {
      throw new ProtocolError(`${this.#mechanism} needs SaslHandshake v1, which this client lacks`);
    }
    this.mayBeToken = rawTokens > 0;
    return {
      exclusive: rawTokens > 0,
      respond: (frame) => {
        const { errorCode, mechanisms } = decodeResponse(SaslHandshake, version, frame);
        if (errorCode === 0) this.#rawTokensLeft = rawTokens;
        else this.#refused(`it offers ${mechanisms.join(', ') || 'no mechanism'} on this listener`);
        this.mayBeToken = this.expectsRawToken;
        return frame;
      },
    };
  }

  rawToken(token: Buffer): Exchange {
    this.#claimed ??= claimedName(this.#mechanism, token.toString());
    this.#rawTokensLeft--;
    this.mayBeToken = this.expectsRawToken;
    return {
      respond: (frame) => this.#accepted(frame),
      abandon: () => this.#refused('it closed the connection; check the credentials'),
    };
  }

  authenticate(body: Buffer, version: number): Exchange {
    const { authBytes } = SaslAuthenticate.request.decode(body, version);
    this.#claimed ??= claimedName(this.#mechanism, authBytes.toString());
    return {
      respond: (frame) => {
        const { errorCode, errorMessage } = decodeResponse(SaslAuthenticate, version, frame);
        if (errorCode === 0) return this.#accepted(frame);
        this.#refused(errorMessage ?? `error ${errorCode}`);
        return frame;
      },
    };
  }

  /**
   * Takes the name that the client claimed as its principal. That is safe after only the first
   * round of a login: if a later round fails, the broker serves no request on this connection.
   */
  #accepted(frame: Buffer): Buffer {
    this.#client.principal = this.#claimed;
    return frame;
  }

  #refused(cause: string): void {
    const fields = { client: this.#client.address, mechanism: this.#mechanism, cause };
    this.#log.write('warn', fields, "the broker refused a client's login");
  }
}

/**
 * The user name in a SASL token. It is copied, since a slice would keep the whole token in memory.
 */
function claimedName(mechanism: string, token: string): string | undefined {
  const name = findName(mechanism, token);
  return name && Buffer.from(name.slice(0, 256)).toString();
}

function findName(mechanism: string, token: string): string | undefined {
  if (mechanism === 'PLAIN') return token.split('\0')[1];
  if (mechanism.startsWith('SCRAM')) {
    return /,n=([^,]*)/.exec(token)?.[1]?.replaceAll('=2C', ',').replaceAll('=3D', '=');
  }
  const claims = /auth=Bearer [\w-]+\.([\w-]+)\./.exec(token)?.[1];
  try {
    const { sub } = JSON.parse(Buffer.from(claims ?? '', 'base64url').toString()) as {
      sub?: unknown;
    };
    return typeof sub === 'string' ? sub : undefined;
  } catch {
    // A token that is not a JWT holds no name that the proxy can read.
    return undefined;
  }
}
