import {
  Fetch,
  KafkaError,
  ListOffsets,
  recordsOf,
  splitBatches,
  type FetchResponse,
  type KafkaClient,
  type StoredRecord,
} from '@kafka-gatekeeper/wire';

const EARLIEST = -2n;
const LATEST = -1n;
const READ_COMMITTED = 1;
const FETCH_BYTES = 4 << 20;

export interface Span {
  readonly topic: string;
  readonly partition: number;
  readonly nodeId: number;
  readonly begin: number;
  readonly end: number;
}

/** What each partition holds now. Later records are left for the next run. */
export async function spansOf(kafka: KafkaClient, topic: string): Promise<Span[]> {
  const spans: Span[] = [];
  for (const [partition, nodeId] of (await kafka.leaders(topic)).entries()) {
    const offsetAt = async (timestamp: bigint): Promise<number> => {
      const topics = [{ name: topic, partitions: [{ partitionIndex: partition, timestamp }] }];
      const response = await kafka.request(ListOffsets, { replicaId: -1, topics }, { nodeId });
      const { errorCode, offset } = response.topics[0]!.partitions[0]!;
      if (errorCode !== 0) throw new KafkaError(errorCode, `reading ${topic}-${partition}`);
      return Number(offset);
    };
    spans.push({
      topic,
      partition,
      nodeId,
      begin: await offsetAt(EARLIEST),
      end: await offsetAt(LATEST),
    });
  }
  return spans;
}

/** One fetch at a time, without aborted records. It waits for a transaction that is still open. */
export async function* readCommitted(
  kafka: KafkaClient,
  spans: readonly Span[],
): AsyncGenerator<StoredRecord[]> {
  for (const span of spans) yield* readSpan(kafka, span);
}

async function* readSpan(kafka: KafkaClient, span: Span): AsyncGenerator<StoredRecord[]> {
  const { topic, partition, nodeId, end } = span;
  for (let position = span.begin; position < end;) {
    const partitions = [
      { partition, fetchOffset: BigInt(position), partitionMaxBytes: FETCH_BYTES },
    ];
    const request = {
      maxWaitMs: 500,
      minBytes: 1,
      isolationLevel: READ_COMMITTED,
      topics: [{ topic, partitions }],
    };
    const { responses } = await kafka.request(Fetch, request, { nodeId, maxVersion: 12 });
    const fetched = responses[0]!.partitions[0]!;
    if (fetched.errorCode !== 0)
      throw new KafkaError(fetched.errorCode, `reading ${topic}-${partition}`);
    const { records, next } = committedRecords(fetched);
    yield records.filter(({ offset }) => offset >= position && offset < end);
    position = next ?? position;
  }
}

function committedRecords(fetched: FetchResponse['responses'][number]['partitions'][number]): {
  records: StoredRecord[];
  next?: number;
} {
  const { batches } = splitBatches(fetched.records ?? Buffer.alloc(0));
  let aborts = fetched.abortedTransactions ?? [];
  const records = batches.flatMap((batch) => {
    const covers = (abort: (typeof aborts)[number]): boolean =>
      Number(abort.producerId) === batch.producerId && abort.firstOffset <= batch.lastOffset;
    if (!batch.isControl)
      return batch.isTransactional && aborts.some(covers) ? [] : [...recordsOf(batch)];
    aborts = aborts.filter((abort) => !covers(abort));
    return [];
  });
  const last = batches.at(-1);
  return { records, next: last && last.lastOffset + 1 };
}
