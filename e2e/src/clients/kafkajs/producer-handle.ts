import kafkajs, { type Transaction } from 'kafkajs';
import type { Delivery, OutgoingRecord, ProducerSettings } from '../protocol.ts';
import { connect } from './connect.ts';

/** kafkajs leaves batching to its caller: each of these becomes one `sendBatch`. */
function split(records: OutgoingRecord[], batchBytes: number): OutgoingRecord[][] {
  const batches: OutgoingRecord[][] = [];
  let room = 0;
  for (const record of records) {
    const size = record.value?.length ?? 0;
    if (size >= room) {
      batches.push([]);
      room = batchBytes;
    }
    batches.at(-1)?.push(record);
    room -= size;
  }
  return batches;
}

async function sendBatch(
  sender: Pick<Transaction, 'sendBatch'>,
  records: OutgoingRecord[],
  gzip: boolean,
): Promise<Delivery[]> {
  const topicMessages = [...Map.groupBy(records, ({ topic }) => topic)].map(([topic, own]) => ({
    topic,
    messages: own.map((record) => ({ ...record, headers: Object.fromEntries(record.headers) })),
  }));
  try {
    const compression = gzip ? kafkajs.CompressionTypes.GZIP : kafkajs.CompressionTypes.None;
    const stored = await sender.sendBatch({ topicMessages, compression });
    const next = new Map(
      stored.map((s) => [`${s.topicName}/${s.partition}`, Number(s.baseOffset)]),
    );
    return records.map(({ topic, partition }) => {
      const offset = next.get(`${topic}/${partition}`) ?? -1;
      next.set(`${topic}/${partition}`, offset + 1);
      return { offset };
    });
  } catch (error) {
    return records.map(() => ({ error: String(error) }));
  }
}

export async function producerHandle(
  settings: ProducerSettings,
): Promise<Record<string, (request: never) => unknown>> {
  const { mode, transactionalId, batchBytes, codec } = settings;
  const producer = connect(settings).producer({
    idempotent: mode !== 'plain',
    maxInFlightRequests: 5,
    ...(mode === 'transactional' && { transactionalId }),
  });
  await producer.connect();
  let transaction: Transaction | undefined;

  return {
    async send({ records }: { records: OutgoingRecord[] }) {
      const sends = split(records, batchBytes).map((batch) =>
        sendBatch(transaction ?? producer, batch, codec === 'gzip'),
      );
      return (await Promise.all(sends)).flat();
    },
    async begin() {
      transaction = await producer.transaction();
    },
    commit: () => transaction?.commit(),
    abort: () => transaction?.abort(),
    close: () => producer.disconnect(),
  };
}
