/** Decides, for each request of one client, what the proxy must look into. By default: nothing. */
import {
  apis,
  ApiVersions,
  messageOf,
  readRequestHeader,
  responseBodyStart,
  type ApiInfo,
  type RequestHeader,
} from '@kafka-gatekeeper/wire';
import { AddressRewriter } from '../addressing/rewrite.ts';
import type { Client, ResponseWatcher } from '../extension.ts';
import { fetchExchange } from '../fetch/fetch-exchange.ts';
import type { Gateway } from '../gateway.ts';
import { peekProduce } from '../produce/peek.ts';
import { isConcerned, prepareProduce } from '../produce/prepare.ts';
import { replayKeyIn } from '../quarantine/replay-client.ts';
import { PASS, type Exchange, type Forward } from '../relay/exchange.ts';
import { run, type Work } from '../relay/work.ts';
import { SaslLogin } from './sasl.ts';
import { checkVersion, DECODED_APIS, forceRenegotiation, offerVersions } from './versions.ts';

const { Produce, Fetch, ShareFetch, SaslHandshake, SaslAuthenticate } = apis;
const ALWAYS_DECODED = new Set([ApiVersions.key, SaslHandshake.key, SaslAuthenticate.key]);

export class Conversation {
  readonly client: Client;
  readonly #gateway: Gateway;
  readonly #rewriter: AddressRewriter;
  readonly #sasl: SaslLogin;
  readonly #authorised = new Set<string>();

  constructor(gateway: Gateway, client: Client, localAddress: string) {
    this.client = client;
    this.#gateway = gateway;
    this.#rewriter = new AddressRewriter(gateway.addresses, gateway.directory, localAddress);
    this.#sasl = new SaslLogin(client, gateway.log);
  }

  get mayBeToken(): boolean {
    return this.#sasl.mayBeToken;
  }

  correlationId(start: Buffer): number | undefined {
    return this.#sasl.expectsBareToken ? undefined : start.readInt32BE(8);
  }

  isUnanswered(frame: Buffer): boolean {
    return (
      !this.mayBeToken && frame.readInt16BE(4) === Produce.key && peekProduce(frame)?.acks === 0
    );
  }

  /** From the start of a request alone: its exchange, if it can pass without being decoded. */
  route(start: Buffer): Exchange | 'unanswered' | 'decode' {
    if (this.#sasl.expectsBareToken) return 'decode';
    const api = DECODED_APIS.get(start.readInt16BE(4));
    if (api === undefined) return PASS;
    if (ALWAYS_DECODED.has(api.key)) return 'decode';
    const version = start.readInt16BE(6);
    checkVersion(api, version);
    if (api.key === Produce.key) {
      const peeked = peekProduce(start);
      if (peeked?.onlyTopic === undefined || isConcerned(this.#gateway, peeked.onlyTopic))
        return 'decode';
      if (peeked.acks === 0) return 'unanswered';
    } else if (this.#gateway.extensions.some((extension) => extension.watches?.(api.key))) {
      return 'decode';
    }
    return this.#exchange(api, version);
  }

  prepare(frame: Buffer, lent: boolean): Forward | Promise<Forward> {
    if (this.#sasl.expectsBareToken)
      return { frame, exchange: this.#sasl.bareToken(frame.subarray(4)) };
    const api = DECODED_APIS.get(frame.readInt16BE(4));
    if (api === undefined) return { frame, exchange: PASS };
    const version = frame.readInt16BE(6);
    if (api.key === ApiVersions.key && version > api.maxVersion) return forceRenegotiation(frame);
    checkVersion(api, version);
    const header = readRequestHeader(frame, api);
    if (api.key === Produce.key) {
      const request = {
        gateway: this.#gateway,
        client: this.client,
        rewriter: this.#rewriter,
        authorised: this.#authorised,
        header,
        waitedFor: new Set<string>(),
      };
      return prepareProduce(request, frame, lent);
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
      default:
        return this.#watched(api, header, body, this.#exchange(api, version));
    }
  }

  #exchange(api: ApiInfo, version: number): Exchange {
    return api.key === Fetch.key || api.key === ShareFetch.key
      ? fetchExchange(this.#gateway, this.client, this.#rewriter, api.key, version)
      : this.#rewriter.exchange(api.key, version);
  }

  #watched(api: ApiInfo, header: RequestHeader, body: Buffer, inner: Exchange): Exchange {
    // `replay` is no consumer, and its client id holds a key that reports must not show.
    if (this.client.replayKey !== undefined && api.key === Fetch.key) return inner;
    const watchers: ResponseWatcher[] = [];
    for (const extension of this.#gateway.extensions) {
      try {
        const watcher =
          extension.watches?.(api.key) && extension.watch?.(this.client, header, body);
        if (watcher) watchers.push(watcher);
      } catch (error) {
        this.#watcherFailed(api, error);
      }
    }
    if (watchers.length === 0) return inner;
    return {
      respond: (lentFrame, lent) => {
        const frame = lent ? Buffer.from(lentFrame) : lentFrame;
        const start = responseBodyStart(frame, api, header.version);
        const watched = run(this.#show(api, watchers, frame.subarray(start)));
        const respond = inner.respond ?? (() => frame);
        return watched ? watched.then(() => respond(frame, false)) : respond(frame, false);
      },
    };
  }

  *#show(api: ApiInfo, watchers: ResponseWatcher[], body: Buffer): Work<undefined> {
    for (const watcher of watchers) {
      try {
        yield* watcher(body);
      } catch (error) {
        this.#watcherFailed(api, error);
      }
    }
  }

  /** Watching never fails traffic. */
  #watcherFailed(api: ApiInfo, error: unknown): void {
    const fields = { client: this.client.address, api: api.name, cause: messageOf(error) };
    this.#gateway.log.write('error', fields, 'could not watch a request');
  }
}
