import { waitAtMost } from '@kafka-gatekeeper/service';
import {
  ErrorCode,
  Fetch,
  LimitError,
  Reader,
  replaceBody,
  responseBodyStart,
  ShareFetch,
  type Api,
  type FetchResponse,
} from '@kafka-gatekeeper/wire';
import { carriesAddress, type AddressRewriter } from '../addressing/rewrite.ts';
import type { Gateway } from '../gateway.ts';
import { MAX_HEADER_BYTES } from '../produce/mark.ts';
import type { Exchange } from '../relay/exchange.ts';
import { runOnFrame, waitFor, type Work } from '../relay/work.ts';
import { withholdsAnywhere, withholdsFrom } from './quarantine.ts';
import { withhold, type Withholding } from './withhold.ts';

/** What Fetch and ShareFetch responses have in common. */
interface Fetched extends Pick<FetchResponse, 'nodeEndpoints'> {
  responses: {
    topic?: string;
    topicId: string;
    partitions: { partitionIndex: number; errorCode: number; records: Buffer | null }[];
  }[];
}

/** Older consumers get records with their headers removed, so a mark would not show. */
const FIRST_VERSION_WITH_HEADERS = 4;
const NAME_LOOKUP_MS = 1000;

export function fetchExchange(
  gateway: Gateway,
  rewriter: AddressRewriter,
  apiKey: number,
  version: number,
): Exchange {
  const api = (apiKey === Fetch.key ? Fetch : ShareFetch) as Api<unknown, Fetched>;

  function* filterResponse(frame: Buffer): Work<Buffer> {
    const bodyStart = responseBodyStart(frame, api, version);
    const response = api.response.read(new Reader(frame, bodyStart), version);
    const headerless = apiKey === Fetch.key && version < FIRST_VERSION_WITH_HEADERS;
    const filtered =
      withholdsAnywhere(gateway.rules()) && (yield* filterTopics(gateway, response, headerless));
    const moved = rewriter.endpoints(response);
    return filtered || moved
      ? replaceBody(frame, bodyStart, api.response, version, response)
      : frame;
  }

  return {
    // Asked late, because the rules can change during a long poll.
    passes: () => !carriesAddress(apiKey, version) && !withholdsAnywhere(gateway.rules()),
    respond: (frame, lent) => runOnFrame(frame, lent, filterResponse),
  };
}

/** Returns whether it changed the response. */
function* filterTopics(
  gateway: Gateway,
  { responses }: Fetched,
  headerless: boolean,
): Work<boolean> {
  const { directory, limits } = gateway;
  const nameOf = (topic: Fetched['responses'][number]): string | undefined =>
    topic.topic || directory.topicName(topic.topicId);
  const served = responses.filter(({ partitions }) =>
    partitions.some(({ records }) => records?.length),
  );
  if (served.some((topic) => nameOf(topic) === undefined)) {
    yield* waitFor(() => waitAtMost(NAME_LOOKUP_MS, directory.refresh(true)));
  }
  // Marks make a batch grow past the limit that it was checked against.
  const maxBytes = limits.maxBatchBytes + limits.maxBatchRecords * (MAX_HEADER_BYTES + 64);

  const results: [string, Withholding][] = [];
  for (const topic of served) {
    const name = nameOf(topic);
    // An id that is still unknown never means "no rules".
    if (name !== undefined && !withholdsFrom(gateway.rules(), name)) continue;
    for (const partition of topic.partitions) {
      if (!partition.records?.length) continue;
      const result = headerless ? refuse(partition) : yield* withhold(partition.records, maxBytes);
      partition.records = result.bytes ?? partition.records;
      results.push([name ?? '_other', result]);
    }
  }
  for (const [topic, result] of results) report(gateway, topic, result, headerless);
  return results.some(([, { bytes }]) => bytes !== undefined);
}

function refuse(partition: { errorCode: number }): Withholding {
  partition.errorCode = ErrorCode.UNSUPPORTED_VERSION;
  return { bytes: Buffer.alloc(0), withheld: 0, unreadable: [] };
}

function report(
  { metrics, log }: Gateway,
  topic: string,
  result: Withholding,
  headerless: boolean,
): void {
  if (headerless)
    log.write(
      'warn',
      { topic },
      'refused a Fetch older than v4, which would show quarantined records',
    );
  if (result.withheld > 0) metrics.records.countWithheld(topic, result.withheld);
  for (const error of result.unreadable) {
    metrics.records.countUninspected(
      topic,
      error instanceof LimitError ? 'too_large' : 'undecodable',
    );
    log.write(
      'warn',
      { topic, cause: `the batch ${error.message}` },
      'could not search a fetched batch for marks',
    );
  }
}
