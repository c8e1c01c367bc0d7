/** kafkajs, driven so that a test knows exactly which offsets were fetched. */
import { kafkaJs, waitFor, withAdmin } from '../../src/index.ts';
import { good } from '../billing.ts';

export function values(count: number, from = 0): string[] {
  return Array.from({ length: count }, (_, index) => good(from + index));
}

/** One batch. */
export async function produce(
  bootstrap: string,
  topic: string,
  batch: string[] | number,
): Promise<void> {
  const producer = kafkaJs(bootstrap, { clientId: 'billing-producer' }).producer();
  const messages = (typeof batch === 'number' ? values(batch) : batch).map((value) => ({
    value,
    partition: 0,
  }));
  await producer.connect();
  await producer.send({ topic, messages });
  await producer.disconnect();
}

export interface Reading {
  topic: string;
  group: string;
  /** Stops once it has processed the offset before this, and commits this one. */
  until: number;
  /** Seeks before its first fetch. */
  from?: number;
  /** The group's name by default. */
  clientId?: string;
}

export async function consume(bootstrap: string, reading: Reading): Promise<void> {
  const { topic, group, until, from, clientId = group } = reading;
  const consumer = kafkaJs(bootstrap, { clientId }).consumer({
    groupId: group,
    maxWaitTimeInMs: 100,
  });
  let next = 0;
  if (from !== undefined) {
    consumer.on(consumer.events.GROUP_JOIN, () =>
      consumer.seek({ topic, partition: 0, offset: `${from}` }),
    );
  }
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    autoCommit: false,
    eachMessage: async ({ message }) => void (next = Number(message.offset) + 1),
  });
  try {
    await waitFor(`${group} to reach ${until}`, () => next >= until);
    await consumer.commitOffsets([{ topic, partition: 0, offset: `${until}` }]);
  } finally {
    await consumer.disconnect();
  }
}

export function deleteRecords(
  bootstrap: string,
  topic: string,
  below: number,
  partition = 0,
): Promise<void> {
  const partitions = [{ partition, offset: `${below}` }];
  return withAdmin(bootstrap, async (admin) => {
    // kafkajs needs to have looked the topic up.
    await admin.fetchTopicOffsets(topic);
    await admin.deleteTopicRecords({ topic, partitions });
  });
}
