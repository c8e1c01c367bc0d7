/** Opens a topic so that its withheld records can be read too, even through the gateway. */
import { findTopic, hasCode, KafkaClient, partitionRanges } from '@kafka-gatekeeper/kafka';
import { clientIdWithKey, markCounts, quarantineTopic } from '@kafka-gatekeeper/stored';
import type { QuarantineEntry } from '@kafka-gatekeeper/stored';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import { QuarantineLogTable } from '../quarantine-log/log-table.ts';
import { checkPrefix } from '../quarantine-log/other-logs.ts';
import type { LogRecord } from './partition-reader.ts';
import type { Extent } from './plan.ts';
import { BadSearch, type SearchRequest } from './request.ts';
import type { RecordState } from './schemas.ts';
import type { Search } from './search.ts';

export interface OpenTopic extends Extent {
  readonly kafka: KafkaClient;
  /** The topic's entry in the quarantine log. */
  readonly entry: QuarantineEntry | 'unreadable' | undefined;
  /** Whether a given rule, or one that a proxy has announced, refuses the topic's bad records. */
  readonly refuses: boolean;
}

/** For `catch`: gives undefined if an ACL is missing, and throws any other error again. */
export function unlessForbidden(error: unknown): undefined {
  if (!hasCode(error, ErrorCode.TOPIC_AUTHORIZATION_FAILED)) throw error;
}

export async function openForSearch(
  request: SearchRequest,
  search: Search,
  cleanUps: DisposableStack,
): Promise<OpenTopic> {
  const { upstream, topic, topicPrefix, partition, offset, rules } = request;
  if (offset !== undefined && partition === undefined)
    throw new BadSearch('an offset needs a partition');
  const connect = (clientId: string): KafkaClient =>
    cleanUps.adopt(new KafkaClient({ ...upstream, clientId }), (client) => client.close());

  const plain = connect(upstream.clientId);
  const found = await findTopic(plain, topic);
  if (found === undefined) throw new BadSearch(`the cluster has no topic named ${topic}`);
  if (partition !== undefined && partition >= found.partitions)
    throw new BadSearch(
      `${topic} has no partition ${partition}: its last is ${found.partitions - 1}`,
    );

  const log = await QuarantineLogTable.read(plain, topicPrefix).catch(unlessForbidden);
  if (log === undefined) {
    const { name } = quarantineTopic(topicPrefix);
    search.addGap(`Without Read on ${name}, a gateway hides withheld records from this search.`);
  } else if (!log.knows(topic)) {
    await checkPrefix(plain, topicPrefix, [topic]);
  }
  const entry = log?.entryOf(topic);
  const kafka = entry ? connect(clientIdWithKey(entry.replayKey)) : plain;
  const all = await partitionRanges(kafka, topic);
  const logs = all.filter((range) => partition === undefined || range.partition === partition);
  const announced = log?.announcedFor(topic).map(({ action }) => action) ?? [];
  const refuses = [...announced, rules?.forTopic(topic)?.strictestAction].includes('Reject');
  return { kafka, logs, refuses, topicId: found.topicId, entry: log ? entry : 'unreadable' };
}

/** A mark alone withholds nothing, since a mirror can copy one in. The quarantine log decides. */
export function stateOf(
  {
    partition,
    offset,
    aborted,
    markedBy,
  }: Pick<LogRecord, 'partition' | 'offset' | 'aborted' | 'markedBy'>,
  { entry, topicId }: Pick<OpenTopic, 'entry' | 'topicId'>,
): RecordState {
  if (aborted) return 'aborted';
  if (markedBy === undefined || entry === undefined) return 'stored';
  if (entry === 'unreadable') return 'marked';
  const record = { topicId, partition, offset, rules: () => markedBy };
  if (!markCounts({ ...entry, releasedAt: undefined }, record)) return 'stored';
  return markCounts(entry, record) ? 'withheld' : 'released';
}
