/** Reads a partition's log as the broker holds it, with none of a consumer's filtering. */
import { KafkaClient, parseAddress } from '@kafka-gatekeeper/kafka';
import {
  Fetch,
  KafkaError,
  type RecordBatch,
  recordsOf,
  splitBatches,
} from '@kafka-gatekeeper/wire';
import { waitFor } from '../wait.ts';

export interface LogRecord {
  offset: number;
  key: string | null;
  value: string | null;
  headers: [string, string][];
  /** Whether its transaction was aborted. */
  aborted: boolean;
}

export function wireClient(bootstrap: string, clientId = 'test'): KafkaClient & Disposable {
  const addresses = bootstrap.split(',').map(parseAddress);
  const client = new KafkaClient({ bootstrap: addresses, clientId });
  return Object.assign(client, { [Symbol.dispose]: () => client.close() });
}

/** Undefined while a transaction is open. */
async function readLog(
  client: KafkaClient,
  topic: string,
  partition: number,
): Promise<RecordBatch[] | undefined> {
  const [found] = (await client.metadata([topic])).topics;
  const nodeId = found?.partitions.find((p) => p.partitionIndex === partition)?.leaderId ?? -1;
  const batches: RecordBatch[] = [];
  for (;;) {
    const fetchOffset = BigInt((batches.at(-1)?.lastOffset ?? -1) + 1);
    const topics = [
      { topic, partitions: [{ partition, fetchOffset, partitionMaxBytes: 8 << 20 }] },
    ];
    const { responses } = await client.request(Fetch, { topics }, { nodeId, maxVersion: 12 });
    const { errorCode, highWatermark, lastStableOffset, records } = responses[0]!.partitions[0]!;
    if (errorCode) throw new KafkaError(errorCode, `reading ${topic}-${partition}`);
    if (lastStableOffset < highWatermark) return undefined;
    if (fetchOffset >= highWatermark) return batches;
    batches.push(...splitBatches(records ?? Buffer.alloc(0)).batches);
  }
}

/** All batches, markers included, as soon as no transaction is open. */
export async function storedBatches(
  bootstrap: string,
  topic: string,
  partition = 0,
): Promise<RecordBatch[]> {
  using client = wireClient(bootstrap);
  return await waitFor(`the log of ${topic}-${partition}`, () => readLog(client, topic, partition));
}

const ABORT_MARKER = 0;

export async function storedRecords(
  bootstrap: string,
  topic: string,
  partition = 0,
): Promise<LogRecord[]> {
  const log: LogRecord[] = [];
  const undecided = new Map<number, LogRecord[]>();
  for (const batch of await storedBatches(bootstrap, topic, partition)) {
    const open = undecided.get(batch.producerId) ?? [];
    if (batch.isTransactional) undecided.set(batch.producerId, open);
    for (const { offset, key, value, headers } of recordsOf(batch)) {
      if (batch.isControl) {
        for (const record of open.splice(0)) record.aborted = key?.readInt16BE(2) === ABORT_MARKER;
        continue;
      }
      const record: LogRecord = {
        offset,
        key: key?.toString() ?? null,
        value: value?.toString() ?? null,
        headers: headers.map((header) => [header.key, String(header.value)]),
        aborted: false,
      };
      log.push(record);
      open.push(record);
    }
  }
  return log;
}
