/** Ordinary Kafka clients. All that they know of the gateway is its address. */
import { setTimeout as sleep } from 'node:timers/promises';
import { KafkaError, OffsetCommit } from '@kafka-gatekeeper/wire';
import type { Consumer } from 'kafkajs';
import { kafkaJs, waitFor, wireClient } from '../src/index.ts';
import type { SentCharge } from './charges.ts';

export const TOPIC = 'billing.costs';
export const AVRO_TOPIC = 'billing.avro-costs';
const SKIPPED_RECORDS = 25;
const RESET_TOOL = 'reset-offsets';
const FOR_EVER = { timeoutMs: Infinity, intervalMs: 250 };

/** Sends up to 100 charges a second, for ever. */
export async function produceCharges(
  bootstrap: string,
  topic: string,
  source: Generator<SentCharge, never>,
  serialize: (charge: SentCharge) => string | Buffer,
): Promise<never> {
  const producer = kafkaJs(bootstrap, { clientId: 'cost-exporter' }).producer();
  await producer.connect();
  for (;;) {
    const batch = Array.from({ length: 20 }, () => source.next().value);
    const messages = batch.map((c) => ({ key: String(c.Id), value: serialize(c) }));
    await producer.send({ topic, messages }).catch((error: Error & { type?: string }) => {
      // INVALID_RECORD is expected if the user changes the rule's action to Reject.
      if (error.type !== 'INVALID_RECORD') throw error;
    });
    await sleep(200);
  }
}

export async function consume(bootstrap: string, groupId: string): Promise<Consumer> {
  // The audit tells groups apart by their client ids.
  const consumer = kafkaJs(bootstrap, { clientId: groupId }).consumer({
    groupId,
    maxWaitTimeInMs: 500,
  });
  await consumer.connect();
  await consumer.subscribe({ topic: TOPIC, fromBeginning: true });
  await consumer.run({ eachMessage: () => Promise.resolve() });
  return consumer;
}

/**
 * Runs a consumer group that skips records. Once `mayStop` is true, the group stops, has its offset
 * in partition 0 reset forward, and resumes.
 */
export async function consumeWithGap(
  bootstrap: string,
  groupId: string,
  mayStop: () => Promise<boolean>,
): Promise<{ begin: number; end: number }> {
  const consumer = await consume(bootstrap, groupId);
  await waitFor(`the moment to stop ${groupId}`, mayStop, FOR_EVER);
  await consumer.disconnect();

  const admin = kafkaJs(bootstrap, { clientId: RESET_TOOL }).admin();
  async function logEnd(): Promise<number> {
    const partitions = await admin.fetchTopicOffsets(TOPIC);
    return Number(partitions.find(({ partition }) => partition === 0)?.high);
  }
  await admin.connect();
  const [found] = await admin.fetchOffsets({ groupId, topics: [TOPIC] });
  const begin = Number(found?.partitions.find(({ partition }) => partition === 0)?.offset);
  const end = (await logEnd()) + SKIPPED_RECORDS;
  await waitFor('more records', async () => (await logEnd()) >= end, FOR_EVER);
  await admin.disconnect();

  await resetOffset(bootstrap, groupId, end);
  await consume(bootstrap, groupId);
  return { begin, end };
}

/**
 * Commits an offset for partition 0 from outside the group, as `kafka-consumer-groups
 * --reset-offsets` does.
 */
async function resetOffset(bootstrap: string, groupId: string, offset: number): Promise<void> {
  using client = wireClient(bootstrap, RESET_TOOL);
  const partitions = [{ partitionIndex: 0, committedOffset: BigInt(offset) }];
  const request = { groupId, topics: [{ name: TOPIC, partitions }] };
  const nodeId = await client.coordinator(groupId);
  const { topics } = await client.request(OffsetCommit, request, { nodeId, maxVersion: 9 });
  const { errorCode } = topics[0]!.partitions[0]!;
  if (errorCode) throw new KafkaError(errorCode, `moving the offset of ${groupId}`);
}
