/** Reads one partition of one of the product's own topics, in order and for good. */
import { setImmediate, setTimeout as delay } from 'node:timers/promises';
import {
  ErrorCode,
  Fetch,
  KafkaClient,
  KafkaError,
  ListOffsets,
  recordsOf,
  splitBatches,
  type ConnectionOptions,
  type FetchResponse,
  type StoredRecord,
} from '@kafka-gatekeeper/wire';

const WAIT_MS = 5000;
const FETCH_BYTES = 1 << 20;
const RETRY_MS = 500;
/** The last version that names topics. */
const FETCH_VERSION = 12;

export interface Following {
  connection: ConnectionOptions;
  topic: string;
  partition: number;
  from: number;
  signal: AbortSignal;
  onRecord(record: StoredRecord): void;
  /** Called after each fetch that has reached the end, with the next offset to read. */
  onCaughtUp(end: number): void;
  onTrouble(error: unknown): void;
}

/** Ends when it is aborted, or when the log has become shorter than what has been read. */
export async function follow(following: Following): Promise<void> {
  const { topic, partition, signal } = following;
  // A long poll holds up its connection, so it gets its own.
  const kafka = new KafkaClient(following.connection);
  const close = (): void => kafka.close();
  signal.addEventListener('abort', close);
  let offset = following.from;
  let nodeId: number | undefined;
  let maxWaitMs = 0;

  while (!signal.aborted) {
    try {
      nodeId ??= await leaderOf(kafka, topic, partition);
      const answer = await fetchOnce(kafka, nodeId, following, offset, maxWaitMs);
      if (answer.errorCode === ErrorCode.OFFSET_OUT_OF_RANGE) {
        const start = await startOf(kafka, nodeId, following);
        if (start <= offset) break;
        offset = start;
        continue;
      }
      if (answer.errorCode !== 0) throw new KafkaError(answer.errorCode, `reading ${topic}`);
      for (const batch of splitBatches(answer.records ?? Buffer.alloc(0)).batches) {
        if (signal.aborted) break;
        const records: IteratorObject<StoredRecord> = batch.isControl
          ? [].values()
          : recordsOf(batch);
        for (const record of records.filter((it) => it.offset >= offset)) {
          offset = record.offset + 1;
          following.onRecord(record);
        }
        offset = Math.max(offset, batch.lastOffset + 1);
        await setImmediate();
      }
      if (offset < answer.highWatermark) continue;
      maxWaitMs = WAIT_MS;
      following.onCaughtUp(offset);
    } catch (error) {
      if (signal.aborted) break;
      nodeId = undefined;
      following.onTrouble(error);
      await delay(RETRY_MS);
    }
  }
  signal.removeEventListener('abort', close);
  close();
}

async function leaderOf(kafka: KafkaClient, topic: string, partition: number): Promise<number> {
  const [found] = (await kafka.metadata([topic])).topics;
  const leader = found?.partitions.find((it) => it.partitionIndex === partition)?.leaderId ?? -1;
  if (leader >= 0) return leader;
  throw new KafkaError(found?.errorCode || ErrorCode.LEADER_NOT_AVAILABLE, `reading ${topic}`);
}

async function fetchOnce(
  kafka: KafkaClient,
  nodeId: number,
  { topic, partition }: Following,
  offset: number,
  maxWaitMs: number,
): Promise<FetchResponse['responses'][number]['partitions'][number]> {
  const partitions = [{ partition, fetchOffset: BigInt(offset), partitionMaxBytes: FETCH_BYTES }];
  const body = { maxWaitMs, minBytes: 1, maxBytes: FETCH_BYTES, topics: [{ topic, partitions }] };
  const response = await kafka.request(Fetch, body, { nodeId, maxVersion: FETCH_VERSION });
  const answer = response.responses[0]?.partitions[0];
  if (!answer) throw new KafkaError(response.errorCode, `reading ${topic}`);
  return answer;
}

async function startOf(
  kafka: KafkaClient,
  nodeId: number,
  { topic, partition }: Following,
): Promise<number> {
  const topics = [{ name: topic, partitions: [{ partitionIndex: partition, timestamp: -2n }] }];
  const response = await kafka.request(ListOffsets, { replicaId: -1, topics }, { nodeId });
  const { errorCode, offset } = response.topics[0]!.partitions[0]!;
  if (errorCode !== 0) throw new KafkaError(errorCode, `finding the start of ${topic}`);
  return Number(offset);
}
