/** Logs in memory, for the many shapes of a log. e2e/kafka/find.test.ts has the real broker. */
import { buildBatch, ErrorCode, Fetch, KafkaError, splitBatches } from '@kafka-gatekeeper/wire';

interface Log {
  batches: Buffer[];
  begin: number;
  end: number;
  stable?: number;
}

export const topics = new Map<string, Log[]>();
export const forbidden = new Set<string>();
export const silent = new Set<string>();

export function createTopic(name: string, partitions = 1): Log[] {
  topics.set(
    name,
    Array.from({ length: partitions }, () => ({ batches: [], begin: 0, end: 0 })),
  );
  return topics.get(name)!;
}

export function append(topic: string, records: any[], partition = 0): void {
  const log = (topics.get(topic) ?? createTopic(topic))[partition]!;
  const asBytes = records.map(({ key, value, ...rest }) => ({
    timestamp: 1000,
    ...rest,
    key: key === undefined ? null : Buffer.from(key),
    value: value === null ? null : Buffer.from(value),
  }));
  log.batches.push(buildBatch(asBytes, { baseOffset: log.end }));
  log.end += records.length;
}

const opened = (bytes: Buffer) => splitBatches(bytes).batches[0]!;

function logsOf(topic: string): Log[] {
  if (forbidden.has(topic)) throw new KafkaError(ErrorCode.TOPIC_AUTHORIZATION_FAILED, topic);
  if (!topics.has(topic)) throw new KafkaError(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, topic);
  return topics.get(topic)!;
}

function fetch({ topic, partitions: [{ partition, fetchOffset, partitionMaxBytes }] }: any) {
  if (silent.has(topic)) return new Promise(() => {});
  const log = logsOf(topic)[partition]!;
  let bytes = 0;
  const batches = log.batches
    .filter((batch) => opened(batch).lastOffset >= fetchOffset)
    .filter((batch, index) => (bytes += batch.length) <= partitionMaxBytes || index === 0);
  const answer = { partitionIndex: partition, errorCode: 0, records: Buffer.concat(batches) };
  return { errorCode: 0, responses: [{ partitions: [{ ...answer, highWatermark: log.end }] }] };
}

function listOffset({ name, partitions: [{ partitionIndex, timestamp }] }: any, isolation: number) {
  const log = logsOf(name)[partitionIndex]!;
  const atTime = log.batches.map(opened).find(({ maxTimestamp }) => maxTimestamp >= timestamp);
  const latest = isolation === 1 ? (log.stable ?? log.end) : log.end;
  const offset = { '-2': log.begin, '-1': latest }[String(timestamp)] ?? atTime?.baseOffset ?? -1;
  return { topics: [{ name, partitions: [{ partitionIndex, errorCode: 0, offset }] }] };
}

export class MemoryClient {
  close(): void {}
  leaders = async (topic: string) => logsOf(topic).map(() => 1);
  atLeader = async (_topic: string, _partition: number, ask: (node: number) => unknown) => ask(1);
  metadata = async (names = [...topics.keys()]) => ({
    topics: names.map((name) => ({
      name,
      topicId: `id-of-${name}`,
      errorCode: topics.has(name) ? 0 : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
      partitions: topics.get(name) ?? [],
    })),
  });
  request = async (api: unknown, { topics: [first], isolationLevel }: any) =>
    api === Fetch ? fetch(first) : listOffset(first, isolationLevel);
}
