import net from 'node:net';
import tls, { type SecureContext } from 'node:tls';
import {
  decodeResponse,
  encodeRequest,
  KafkaError,
  messageOf,
  ApiVersions,
  SaslAuthenticate,
  SaslHandshake,
  type Api,
  type ApiInfo,
  type Draft,
} from '@kafka-gatekeeper/wire';
import {
  formatAddress,
  tlsTarget,
  type Address,
  type ConnectionOptions,
  type SaslOptions,
} from './options.ts';
import { authenticate } from './sasl.ts';

export interface RequestOptions {
  /** Limits the API version, for messages whose fields change meaning between versions. */
  readonly minVersion?: number;
  readonly maxVersion?: number;
  readonly timeoutMs?: number;
}

interface Waiter {
  correlationId: number;
  timer: NodeJS.Timeout;
  resolve: (frame: Buffer) => void;
  reject: (error: Error) => void;
}

const MAX_RESPONSE_BYTES = 2 ** 28;

/**
 * One authenticated connection to one broker. After any failure it is closed and never reopened.
 */
export class BrokerConnection {
  readonly address: Address;
  readonly #options: ConnectionOptions;
  readonly #socket: net.Socket;
  readonly #waiters: Waiter[] = [];
  readonly #versions = new Map<number, { minVersion: number; maxVersion: number }>();
  #chunks: Buffer[] = [];
  #buffered = 0;
  #needed = 4;
  #correlationId = 0;
  #failure: Error | undefined;
  /**
   * When the connection must be replaced because its SASL session is ending. `retire` sets it to 0.
   */
  #renewAt = Infinity;

  static async open(
    address: Address,
    options: ConnectionOptions,
    secureContext?: SecureContext,
  ): Promise<BrokerConnection> {
    const connection = new BrokerConnection(address, options, secureContext);
    try {
      await connection.#negotiate();
      if (options.sasl) await connection.#logIn(options.sasl);
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  private constructor(address: Address, options: ConnectionOptions, secureContext?: SecureContext) {
    this.address = address;
    this.#options = options;
    this.#socket = secureContext
      ? tls.connect({ ...tlsTarget(address), secureContext })
      : net.connect(address);
    this.#socket
      .setNoDelay()
      .setKeepAlive(true, 60_000)
      .on('data', (chunk: Buffer) => this.#receive(chunk))
      .on('error', (error) => this.#fail(messageOf(error)))
      .on('close', () => this.#fail('the broker closed the connection'));
  }

  /**
   * Whether the connection can take new requests: it has not failed or been retired, and its SASL
   * session is not about to expire.
   */
  get usable(): boolean {
    return this.#failure === undefined && Date.now() < this.#renewAt;
  }

  /**
   * The highest version of the API that the broker, this client and `options` all allow, if any.
   */
  versionOf(api: ApiInfo, options: RequestOptions = {}): number | undefined {
    const theirs = this.#versions.get(api.key);
    if (theirs === undefined) return undefined;
    const version = Math.min(api.maxVersion, theirs.maxVersion, options.maxVersion ?? Infinity);
    const lowest = Math.max(api.minVersion, theirs.minVersion, options.minVersion ?? 0);
    return version >= lowest ? version : undefined;
  }

  async request<Request, Response>(
    api: Api<Request, Response>,
    body: Draft<Request>,
    options: RequestOptions = {},
  ): Promise<Response> {
    const version = this.versionOf(api, options);
    if (version === undefined) {
      throw new Error(`${formatAddress(this.address)} has no usable version of ${api.name}`);
    }
    return this.#send(
      api,
      version,
      body,
      options.timeoutMs ?? this.#options.requestTimeoutMs ?? 30_000,
    );
  }

  close(): void {
    this.#fail('the connection is closed');
  }

  /** Closes once the requests in flight are answered. */
  retire(): void {
    this.#renewAt = 0;
    if (this.#waiters.length === 0) this.close();
  }

  async #negotiate(): Promise<void> {
    const timeoutMs = this.#options.connectTimeoutMs ?? 10_000;
    const { errorCode, apiKeys } = await this.#send(ApiVersions, 0, {}, timeoutMs);
    if (errorCode !== 0) throw new KafkaError(errorCode, 'ApiVersions');
    for (const range of apiKeys) this.#versions.set(range.apiKey, range);
  }

  async #logIn(sasl: SaslOptions): Promise<void> {
    const action = `${sasl.mechanism} login to ${formatAddress(this.address)}`;
    const { errorCode, mechanisms } = await this.request(SaslHandshake, sasl, { minVersion: 1 });
    if (errorCode !== 0)
      throw new KafkaError(errorCode, action, `offered: ${mechanisms.join(', ') || 'none'}`);
    await authenticate(sasl, async (token) => {
      const reply = await this.request(SaslAuthenticate, { authBytes: Buffer.from(token) });
      if (reply.errorCode !== 0) throw new KafkaError(reply.errorCode, action, reply.errorMessage);
      const lifetime = Number(reply.sessionLifetimeMs);
      if (lifetime > 0) this.#renewAt = Date.now() + lifetime * 0.8;
      return reply.authBytes.toString();
    });
  }

  async #send<Request, Response>(
    api: Api<Request, Response>,
    version: number,
    body: Draft<Request>,
    timeoutMs: number,
  ): Promise<Response> {
    if (this.#failure) throw this.#failure;
    this.#correlationId = (this.#correlationId + 1) & 0x7fffffff;
    const correlationId = this.#correlationId;
    const { clientId } = this.#options;
    this.#socket.write(encodeRequest(api, { version, correlationId, clientId }, body));
    const frame = await new Promise<Buffer>((resolve, reject) => {
      const timer = setTimeout(
        () => this.#fail(`no answer to ${api.name} in ${timeoutMs} ms`),
        timeoutMs,
      );
      this.#waiters.push({ correlationId, timer, resolve, reject });
    });
    return decodeResponse(api, version, frame);
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    while (this.#buffered >= this.#needed) {
      const bytes = this.#chunks.length === 1 ? this.#chunks[0]! : Buffer.concat(this.#chunks);
      this.#chunks = [bytes];
      this.#needed = 4 + bytes.readInt32BE();
      if (this.#needed < 8 || this.#needed > MAX_RESPONSE_BYTES) {
        return this.#fail('the answer is not Kafka in plain text; does this port need TLS?');
      }
      if (bytes.length < this.#needed) return;
      const waiter = this.#waiters[0];
      if (waiter?.correlationId !== bytes.readInt32BE(4))
        return this.#fail('an answer is out of turn');
      this.#waiters.shift();
      clearTimeout(waiter.timer);
      waiter.resolve(bytes.subarray(0, this.#needed));
      this.#buffered -= this.#needed;
      this.#chunks = this.#buffered > 0 ? [bytes.subarray(this.#needed)] : [];
      this.#needed = 4;
    }
    if (this.#renewAt === 0) this.retire();
  }

  #fail(cause: string): void {
    this.#failure ??= new Error(`${formatAddress(this.address)}: ${cause}`);
    this.#socket.destroy();
    for (const { timer, reject } of this.#waiters.splice(0)) {
      clearTimeout(timer);
      reject(this.#failure);
    }
  }
}
