import {
  Fetch,
  Reader,
  replaceBody,
  responseBodyStart,
  ShareFetch,
  type Api,
} from '@kafka-gatekeeper/wire';
import { carriesAddress, type AddressRewriter } from '../addressing/rewrite.ts';
import type { Client } from '../extension.ts';
import type { Gateway } from '../gateway.ts';
import type { Exchange } from '../relay/exchange.ts';
import { runOnFrame, type Work } from '../relay/work.ts';
import { filterResponse, type FetchedTopics } from './filter-response.ts';

/** Older consumers get records with their headers removed, so a mark would not show. */
const FIRST_VERSION_WITH_HEADERS = 4;

export function fetchExchange(
  gateway: Gateway,
  client: Client,
  rewriter: AddressRewriter,
  apiKey: number,
  version: number,
): Exchange {
  const api = (apiKey === Fetch.key ? Fetch : ShareFetch) as Api<unknown, FetchedTopics>;
  const { withholding } = gateway.quarantine;
  const mustSearch = (): boolean => withholding.anywhere || withholding.inDoubt;

  function* respond(frame: Buffer): Work<Buffer> {
    const bodyStart = responseBodyStart(frame, api, version);
    const response = api.response.read(new Reader(frame, bodyStart), version);
    const headerless = apiKey === Fetch.key && version < FIRST_VERSION_WITH_HEADERS;
    const filtered =
      mustSearch() && (yield* filterResponse({ gateway, client, headerless }, response));
    const moved = rewriter.endpoints(response);
    return filtered || moved
      ? replaceBody(frame, bodyStart, api.response, version, response)
      : frame;
  }

  return {
    // Asked late, because withholding can begin during a long poll.
    passes: () => !carriesAddress(apiKey, version) && !mustSearch(),
    respond: (frame, lent) => runOnFrame(frame, lent, respond),
  };
}
