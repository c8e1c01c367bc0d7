/** Reads one partition of one of the product's own topics, in order and for good. */
import { setImmediate, setTimeout as delay } from 'node:timers/promises';
import {
  ErrorCode,
  Fetch,
  KafkaError,
  recordsOf,
  splitBatches,
  ZERO_UUID,
  type FetchResponse,
  type RecordBatch,
  type StoredRecord,
} from '@kafka-gatekeeper/wire';
import { KafkaClient } from './client.ts';
import type { ConnectionOptions } from './options.ts';
import { offsetOf } from './read.ts';

const WAIT_MS = 5000;
const FETCH_BYTES = 1 << 20;
const RETRY_MS = 500;
/** The last version that names topics. Later ones give their ids. */
const FETCH_BY_NAME = 12;

export interface Following {
  connection: ConnectionOptions;
  topic: string;
  /** With it, a later topic of the same name is never taken for this one. */
  topicId?: string;
  partition: number;
  from: number;
  signal: AbortSignal;
  /** If it throws, it is given the same record again. */
  onRecord(record: StoredRecord): void;
  /** Called after each fetch that has reached the end, with the next offset to read. */
  onCaughtUp(end: number): void;
  onTrouble(error: unknown): void;
}

export type Ending =
  | { cause: 'aborted' }
  /** The topic was deleted, and another has its name. */
  | { cause: 'replaced' }
  /** The log has lost records that were read, and now ends at `end`. */
  | { cause: 'truncated'; end: number };

type Answer = FetchResponse['responses'][number]['partitions'][number];

export async function follow(following: Following): Promise<Ending> {
  // A long poll holds up its connection, so it gets its own.
  const kafka = new KafkaClient(following.connection);
  const close = (): void => kafka.close();
  following.signal.addEventListener('abort', close);
  try {
    return await readOn(kafka, following);
  } finally {
    following.signal.removeEventListener('abort', close);
    close();
  }
}

async function readOn(kafka: KafkaClient, following: Following): Promise<Ending> {
  const { topic, signal } = following;
  let offset = following.from;
  let nodeId: number | undefined;
  let maxWaitMs = 0;

  while (!signal.aborted) {
    try {
      nodeId ??= await leaderOf(kafka, following);
      if (nodeId === undefined) return { cause: 'replaced' };
      const answer = await fetchOnce(kafka, nodeId, following, offset, maxWaitMs);
      if (answer.errorCode === ErrorCode.OFFSET_OUT_OF_RANGE) {
        const start = await offsetOf(kafka, following, 'earliest');
        const end = await offsetOf(kafka, following, 'latest');
        nodeId = await leaderOf(kafka, following);
        if (nodeId === undefined) return { cause: 'replaced' };
        if (start <= offset) return { cause: 'truncated', end: Math.min(end, offset) };
        offset = start;
        continue;
      }
      if (answer.errorCode !== 0) throw new KafkaError(answer.errorCode, `reading ${topic}`);
      for (const batch of splitBatches(answer.records ?? Buffer.alloc(0)).batches) {
        for (const record of unread(batch, offset, signal)) {
          following.onRecord(record);
          offset = record.offset + 1;
        }
        offset = Math.max(offset, batch.lastOffset + 1);
        await setImmediate();
      }
      if (offset < answer.highWatermark || signal.aborted) continue;
      maxWaitMs = WAIT_MS;
      following.onCaughtUp(offset);
    } catch (error) {
      if (signal.aborted) break;
      nodeId = undefined;
      following.onTrouble(error);
      await delay(RETRY_MS);
    }
  }
  return { cause: 'aborted' };
}

function* unread(batch: RecordBatch, from: number, signal: AbortSignal): Generator<StoredRecord> {
  if (batch.isControl) return;
  for (const record of recordsOf(batch)) {
    if (signal.aborted) return;
    if (record.offset >= from) yield record;
  }
}

/** Undefined if the name now belongs to another topic. */
async function leaderOf(
  kafka: KafkaClient,
  { topic, topicId, partition }: Following,
): Promise<number | undefined> {
  const [found] = (await kafka.metadata([topic])).topics;
  if (topicId !== undefined && found?.errorCode === 0 && found.topicId !== topicId)
    return undefined;
  const leader = found?.partitions.find((it) => it.partitionIndex === partition)?.leaderId ?? -1;
  if (leader >= 0) return leader;
  throw new KafkaError(found?.errorCode || ErrorCode.LEADER_NOT_AVAILABLE, `reading ${topic}`);
}

async function fetchOnce(
  kafka: KafkaClient,
  nodeId: number,
  { topic, topicId = ZERO_UUID, partition }: Following,
  offset: number,
  maxWaitMs: number,
): Promise<Answer> {
  const partitions = [{ partition, fetchOffset: BigInt(offset), partitionMaxBytes: FETCH_BYTES }];
  const topics = [{ topic, topicId, partitions }];
  const body = { maxWaitMs, minBytes: 1, maxBytes: FETCH_BYTES, topics };
  const maxVersion = topicId === ZERO_UUID ? FETCH_BY_NAME : undefined;
  const response = await kafka.request(Fetch, body, { nodeId, maxVersion });
  const answer = response.responses[0]?.partitions[0];
  if (!answer) throw new KafkaError(response.errorCode, `reading ${topic}`);
  return answer;
}
