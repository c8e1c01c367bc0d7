import {
  Fetch,
  Reader,
  replaceBody,
  responseBodyStart,
  ShareFetch,
  type Api,
} from '@kafka-gatekeeper/wire';
import { carriesAddress, type AddressRewriter } from '../addressing/rewrite.ts';
import type { ConnectedClient } from '../extension.ts';
import type { Gateway } from '../gateway.ts';
import type { Exchange } from '../relay/exchange.ts';
import { runOnFrame, type Work } from '../relay/work.ts';
import { AuditReading, type FetchWatcher } from './audit-reading.ts';
import { filterResponse, largestFetchedBatch, type FetchedTopics } from './filter-response.ts';

/**
 * Before this Fetch version the broker strips records' headers, so quarantine marks are invisible.
 */
const FIRST_VERSION_WITH_HEADERS = 4;

export interface FetchScope {
  readonly gateway: Gateway;
  readonly client: ConnectedClient;
  readonly rewriter: AddressRewriter;
}

/** Decodes a response once, for withholding, the audit and the brokers' addresses. */
export function fetchExchange(
  { gateway, client, rewriter }: FetchScope,
  apiKey: number,
  version: number,
  watcher?: FetchWatcher,
): Exchange {
  const api = (apiKey === Fetch.key ? Fetch : ShareFetch) as Api<unknown, FetchedTopics>;
  const { withholding } = gateway.quarantine;
  const mustSearch = (): boolean => withholding.anywhere || withholding.logIsStale;
  // Evaluated when the response arrives, because withholding can begin during a long poll.
  const mayChange = (): boolean => carriesAddress(apiKey, version) || mustSearch();

  function* respond(frame: Buffer): Work<Buffer> {
    let bodyStart: number;
    let response: FetchedTopics;
    try {
      bodyStart = responseBodyStart(frame, api, version);
      response = api.response.read(new Reader(frame, bodyStart), version);
    } catch (error) {
      if (!watcher || mayChange()) throw error;
      watcher.failed(error);
      return frame;
    }
    const audit = watcher?.reader && new AuditReading(watcher.reader, watcher.failed);
    const headerless = apiKey === Fetch.key && version < FIRST_VERSION_WITH_HEADERS;
    const context = { gateway, client, headerless, audit };
    const filtered = mustSearch() && (yield* filterResponse(context, response));
    if (audit) yield* audit.finish(response, largestFetchedBatch(gateway.limits));
    const moved = rewriter.endpoints(response);
    return filtered || moved
      ? replaceBody(frame, bodyStart, api.response, version, response)
      : frame;
  }

  return {
    passes: () => !watcher?.reader && !mayChange(),
    respond: (frame, lent) => runOnFrame(frame, lent, respond),
    written: watcher?.written,
    bytes: watcher?.bytes,
  };
}
