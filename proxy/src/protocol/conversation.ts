/** Decides which of one client's requests the proxy must decode. Most pass unread. */
import {
  apis,
  ApiVersions,
  readRequestHeader,
  type ApiInfo,
  type RequestHeader,
} from '@kafka-gatekeeper/wire';
import { AddressRewriter } from '../addressing/rewrite.ts';
import type { ConnectionTap } from '../audit/connection-tap.ts';
import type { ConnectedClient } from '../extension.ts';
import { fetchExchange, type FetchScope } from '../fetch/fetch-exchange.ts';
import type { Gateway } from '../gateway.ts';
import { countLostRequest } from '../produce/lost-records.ts';
import { peekProduce } from '../produce/peek.ts';
import { readsTopic, prepareProduce } from '../produce/prepare.ts';
import { RequestWaits } from '../produce/request-waits.ts';
import { replayKeyIn } from '@kafka-gatekeeper/stored';
import { PASS, type Connection, type Exchange, type Prepared } from '../relay/exchange.ts';
import { SaslLogin } from './sasl.ts';
import { checkVersion, DECODED_APIS, forceRenegotiation, offerVersions } from './versions.ts';

const { Produce, Fetch, ShareFetch, SaslHandshake, SaslAuthenticate } = apis;
const ALWAYS_DECODED = new Set([ApiVersions.key, SaslHandshake.key, SaslAuthenticate.key]);

export class Conversation {
  readonly client: ConnectedClient;
  readonly #gateway: Gateway;
  readonly #rewriter: AddressRewriter;
  readonly #sasl: SaslLogin;
  readonly #audit: ConnectionTap;
  readonly #fetchScope: FetchScope;
  readonly #authorised = new Set<string>();

  constructor(gateway: Gateway, client: ConnectedClient, localAddress: string) {
    this.client = client;
    this.#gateway = gateway;
    this.#rewriter = new AddressRewriter(gateway.addresses, gateway.directory, localAddress);
    this.#sasl = new SaslLogin(client, gateway.log);
    this.#audit = gateway.audit.connect(client);
    this.#fetchScope = { gateway, client, rewriter: this.#rewriter };
  }

  /** Tells the audit that no more responses will reach the client. Only the first call counts. */
  closed(byClient: boolean): void {
    this.#audit.connection.close({ byClient });
  }

  get mayBeToken(): boolean {
    return this.#sasl.mayBeToken;
  }

  correlationId(start: Buffer): number | undefined {
    return this.#sasl.expectsRawToken ? undefined : start.readInt32BE(8);
  }

  isUnanswered(frame: Buffer): boolean {
    return (
      !this.mayBeToken && frame.readInt16BE(4) === Produce.key && peekProduce(frame)?.acks === 0
    );
  }

  /** Takes note of a request that will not be forwarded. */
  discard(frame: Buffer): void {
    if (!this.isUnanswered(frame)) return;
    countLostRequest(
      { gateway: this.#gateway, client: this.client, authorised: this.#authorised },
      frame,
    );
  }

  /**
   * Decides from the first bytes of a request. Returns its exchange if it can pass unread,
   * `unanswered` if it can pass and will get no response, and otherwise `decode`.
   */
  route(start: Buffer): Exchange | 'unanswered' | 'decode' {
    if (this.#sasl.expectsRawToken) return 'decode';
    const apiKey = start.readInt16BE(4);
    const version = start.readInt16BE(6);
    if (this.#audit.watchesGroupRequest(apiKey, version)) return 'decode';
    const api = DECODED_APIS.get(apiKey);
    if (api === undefined) return PASS;
    if (ALWAYS_DECODED.has(api.key)) return 'decode';
    checkVersion(api, version);
    if (api.key === Produce.key) {
      const peeked = peekProduce(start);
      if (peeked?.onlyTopic === undefined || readsTopic(this.#gateway, peeked.onlyTopic))
        return 'decode';
      if (peeked.acks === 0) return 'unanswered';
    } else if (api.key === Fetch.key && this.#audit.watchesFetches) {
      return 'decode';
    }
    return this.#exchange(api, version);
  }

  prepare(frame: Buffer, borrowed: boolean, connection: Connection): Prepared {
    if (this.#sasl.expectsRawToken)
      return { frame, exchange: this.#sasl.rawToken(frame.subarray(4)) };
    const apiKey = frame.readInt16BE(4);
    const version = frame.readInt16BE(6);
    if (this.#audit.watchesGroupRequest(apiKey, version))
      return { frame, exchange: this.#audit.watchGroupRequest(frame, apiKey, version) };
    const api = DECODED_APIS.get(apiKey);
    if (api === undefined) return { frame, exchange: PASS };
    if (api.key === ApiVersions.key && version > api.maxVersion) return forceRenegotiation(frame);
    checkVersion(api, version);
    const header = readRequestHeader(frame, api);
    if (api.key === Produce.key) {
      const request = {
        gateway: this.#gateway,
        client: this.client,
        connection,
        rewriter: this.#rewriter,
        authorised: this.#authorised,
        header,
        waits: new RequestWaits(),
      };
      return prepareProduce(request, frame, borrowed);
    }
    return {
      frame,
      exchange: this.#decodedExchange(api, header, frame.subarray(header.bodyStart)),
    };
  }

  #decodedExchange(api: ApiInfo, header: RequestHeader, body: Buffer): Exchange {
    const { version } = header;
    switch (api.key) {
      case SaslHandshake.key:
        return this.#sasl.handshake(body, version);
      case SaslAuthenticate.key:
        return this.#sasl.authenticate(body, version);
      case ApiVersions.key:
        this.client.software =
          ApiVersions.request.decode(body, version).clientSoftwareName || undefined;
        this.client.replayKey = replayKeyIn(header.clientId);
        return offerVersions(version);
      case Fetch.key: {
        const audit = this.#audit;
        const watcher = audit.watchesFetches
          ? audit.watchFetch(header.clientId, body, version)
          : undefined;
        return fetchExchange(this.#fetchScope, api.key, version, watcher);
      }
      default:
        return this.#exchange(api, version);
    }
  }

  #exchange(api: ApiInfo, version: number): Exchange {
    return api.key === Fetch.key || api.key === ShareFetch.key
      ? fetchExchange(this.#fetchScope, api.key, version)
      : this.#rewriter.exchange(api.key, version);
  }
}
