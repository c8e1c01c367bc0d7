/** Reads one partition of one of the product's own topics in order, and waits for new records. */
import { setImmediate, setTimeout as delay } from 'node:timers/promises';
import {
  ErrorCode,
  KafkaError,
  recordsOf,
  type RecordBatch,
  type StoredRecord,
} from '@kafka-gatekeeper/wire';
import { KafkaClient } from '../client.ts';
import type { ConnectionOptions } from '../options.ts';
import { hasCode } from '../retry.ts';
import { offsetOf } from '../survey/offsets.ts';
import { fetchBatches } from './fetch.ts';

const LONG_POLL_MS = 5000;
const FETCH_BYTES = 1 << 20;
const RETRY_MS = 500;

export interface FollowOptions {
  connection: ConnectionOptions;
  topic: string;
  /** If the id is given, a later topic with the same name is never mistaken for this topic. */
  topicId?: string;
  partition: number;
  from: number;
  signal: AbortSignal;
  /** If this callback throws, it is given the same record again. */
  onRecord(record: StoredRecord): void;
  /** Called after each fetch that has reached the high watermark, with the next offset to read. */
  onCaughtUp(end: number): void;
  /** Called after each failure. Reading is tried again after a pause. */
  onTrouble(error: unknown): void;
}

/** Why `follow` has stopped. */
export type FollowResult =
  | { cause: 'aborted' }
  /** The topic was deleted, and another topic now has its name. */
  | { cause: 'replaced' }
  /** The log has lost records that were already read, and now ends at `end`. */
  | { cause: 'truncated'; end: number };

export async function follow(options: FollowOptions): Promise<FollowResult> {
  // A broker answers nothing else on a connection during a long poll, so the client is not shared.
  const kafka = new KafkaClient(options.connection);
  const close = (): void => kafka.close();
  options.signal.addEventListener('abort', close);
  try {
    return await readUntilStopped(kafka, options);
  } finally {
    options.signal.removeEventListener('abort', close);
    close();
  }
}

async function readUntilStopped(kafka: KafkaClient, options: FollowOptions): Promise<FollowResult> {
  const { topicId, signal } = options;
  let offset = options.from;
  let leaderId: number | undefined;
  // Fetches do not wait until the reader has first caught up, so the caller learns that at once.
  let maxWaitMs = 0;

  while (!signal.aborted) {
    try {
      leaderId ??= await leaderOf(kafka, options);
      if (leaderId === undefined) return { cause: 'replaced' };
      const how = { topicId, leaderId, maxWaitMs, maxBytes: FETCH_BYTES, uncommitted: true };
      const fetched = await fetchBatches(kafka, options, offset, how).catch((error: unknown) => {
        if (hasCode(error, ErrorCode.OFFSET_OUT_OF_RANGE)) return 'out of range' as const;
        throw error;
      });

      if (fetched === 'out of range') {
        const start = await offsetOf(kafka, options, 'earliest');
        const end = await offsetOf(kafka, options, 'latest');
        // ListOffsets goes by name, so its answers count only if the topic id is still the same.
        leaderId = await leaderOf(kafka, options);
        if (leaderId === undefined) return { cause: 'replaced' };
        if (start <= offset) return { cause: 'truncated', end: Math.min(end, offset) };
        offset = start;
        continue;
      }

      for (const batch of fetched.batches) {
        for (const record of unread(batch, offset, signal)) {
          options.onRecord(record);
          offset = record.offset + 1;
        }
        offset = Math.max(offset, batch.lastOffset + 1);
        await setImmediate();
      }
      if (offset < fetched.highWatermark || signal.aborted) continue;
      maxWaitMs = LONG_POLL_MS;
      options.onCaughtUp(offset);
    } catch (error) {
      if (signal.aborted) break;
      leaderId = undefined;
      options.onTrouble(error);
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

/** The id of the partition's leader, or undefined if the name now belongs to another topic. */
async function leaderOf(
  kafka: KafkaClient,
  { topic, topicId, partition }: FollowOptions,
): Promise<number | undefined> {
  const [found] = (await kafka.metadata([topic])).topics;
  if (topicId !== undefined && found?.errorCode === 0 && found.topicId !== topicId)
    return undefined;
  const leader = found?.partitions.find((it) => it.partitionIndex === partition)?.leaderId ?? -1;
  if (leader >= 0) return leader;
  throw new KafkaError(found?.errorCode || ErrorCode.LEADER_NOT_AVAILABLE, `reading ${topic}`);
}
