/** Takes the withheld records out of a Fetch or ShareFetch response. */
import { waitAtMost } from '@kafka-gatekeeper/service';
import { rulesInMark, MAX_HEADER_BYTES } from '@kafka-gatekeeper/stored';
import {
  ErrorCode,
  LimitError,
  messageOf,
  ZERO_UUID,
  type FetchResponse,
} from '@kafka-gatekeeper/wire';
import type { Limits } from '../config.ts';
import type { ConnectedClient } from '../extension.ts';
import type { Gateway } from '../gateway.ts';
import { ProtocolError } from '../relay/exchange.ts';
import { waitFor, type Work } from '../relay/work.ts';
import type { AuditReading } from './audit-reading.ts';
import { withhold, type Filtered, type MarkTest } from './withhold.ts';

const NAME_LOOKUP_MS = 1000;

interface FetchedPartition {
  partitionIndex: number;
  errorCode: number;
  records: Buffer | null;
}

interface FetchedTopic {
  topic?: string;
  topicId: string;
  partitions: FetchedPartition[];
}

/** What Fetch and ShareFetch responses have in common. */
export interface FetchedTopics extends Pick<FetchResponse, 'nodeEndpoints'> {
  responses: FetchedTopic[];
}

interface FetchContext {
  readonly gateway: Gateway;
  readonly client: ConnectedClient;
  readonly headerless: boolean;
  /**
   * The audit is given each batch that is searched, so that it need not decompress the batch again.
   */
  readonly audit?: AuditReading;
}

interface Result extends Filtered {
  readonly topic: string;
  readonly partition: FetchedPartition;
}

/** Removes the withheld records in place, and returns whether the response was changed. */
export function* filterResponse(
  context: FetchContext,
  { responses }: FetchedTopics,
): Work<boolean> {
  const { directory, quarantine } = context.gateway;
  const served = responses.filter(({ partitions }) =>
    partitions.some(({ records }) => records?.length),
  );
  const unnamed = served.some(({ topic, topicId }) => !topic && !directory.topicName(topicId));
  if (unnamed && quarantine.withholding.anywhere) yield* lookUpNames(context.gateway);

  const results: Result[] = [];
  for (const topic of served) results.push(...(yield* filterTopic(context, topic)));
  for (const result of results) apply(context, result);
  return results.some(({ bytes }) => bytes !== undefined);
}

function* lookUpNames({ directory }: Gateway): Work<void> {
  yield* waitFor(() => waitAtMost(NAME_LOOKUP_MS, directory.refresh(true)));
}

/**
 * Filters one topic's partitions. If a marked record would be served, the search may be repeated
 * with fresh facts: the proxy's copy of the quarantine log may be stale, or the topic may have been
 * recreated, so that offsets below the start of the quarantine now hold new records.
 */
function* filterTopic(context: FetchContext, fetched: FetchedTopic): Work<Result[]> {
  const { gateway } = context;
  const { withholding } = gateway.quarantine;
  const knownId = fetched.topicId && fetched.topicId !== ZERO_UUID ? fetched.topicId : undefined;
  const logIsStale = withholding.logIsStale;
  const { results, servesMarks } = yield* search(context, fetched, knownId);
  if (!servesMarks || (knownId && !logIsStale)) return results;

  let topicId = knownId;
  try {
    yield* waitFor(() => withholding.waitForCurrentLog());
    if (fetched.topic) topicId = yield* waitFor(() => withholding.topicIdOf(fetched.topic!));
  } catch (error) {
    throw new ProtocolError(`cannot tell whether a marked record is withheld: ${messageOf(error)}`);
  }
  if (!fetched.topic && !gateway.directory.topicName(fetched.topicId)) yield* lookUpNames(gateway);
  return (yield* search(context, fetched, topicId)).results;
}

function* search(
  { gateway, client, headerless, audit }: FetchContext,
  fetched: FetchedTopic,
  topicId: string | undefined,
): Work<{ results: Result[]; servesMarks: boolean }> {
  const { directory, limits, quarantine } = gateway;
  const { withholding } = quarantine;
  const name = fetched.topic || directory.topicName(fetched.topicId);
  const found = { results: [] as Result[], servesMarks: false };
  if (name !== undefined && withholding.letsThrough(name, client.replayKey)) return found;
  // A topic whose id has no known name might be any topic, so its marked records are withheld.
  const covered = name === undefined ? withholding.anywhere : withholding.covers(name);
  if (!covered && (headerless || !withholding.logIsStale)) return found;
  const maxBytes = largestFetchedBatch(limits);

  for (const partition of fetched.partitions) {
    if (!partition.records?.length) continue;
    const counts: MarkTest = (record, offset) => {
      const rules = (): string[] => rulesInMark(record);
      const marked = { topicId, partition: partition.partitionIndex, offset, rules };
      const withheld = name === undefined ? covered : withholding.counts(name, marked);
      found.servesMarks ||= !withheld;
      return withheld;
    };
    const delivery = audit?.deliveryFor(fetched, partition);
    const filtered = headerless
      ? NOTHING
      : yield* withhold(partition.records, maxBytes, counts, delivery);
    found.results.push({ ...filtered, topic: name ?? '_other', partition });
  }
  return found;
}

/**
 * The most bytes to which a fetched batch is decompressed. This exceeds the limit on produced
 * batches, because the gateway may have added a mark to every record.
 */
export function largestFetchedBatch({ maxBatchBytes, maxBatchRecords }: Limits): number {
  return maxBatchBytes + maxBatchRecords * (MAX_HEADER_BYTES + 64);
}

const NOTHING: Filtered = { bytes: Buffer.alloc(0), withheld: 0, unreadable: [] };

function apply(
  { gateway, headerless }: FetchContext,
  { topic, partition, bytes, withheld, unreadable }: Result,
): void {
  const { metrics, log } = gateway;
  partition.records = bytes ?? partition.records;
  if (headerless) {
    partition.errorCode = ErrorCode.UNSUPPORTED_VERSION;
    log.write(
      'warn',
      { topic },
      'refused a Fetch older than v4, which would show quarantined records',
    );
  }
  if (withheld > 0) metrics.records.countWithheld(topic, withheld);
  for (const error of unreadable) {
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
