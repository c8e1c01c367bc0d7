import { setTimeout as sleep } from 'node:timers/promises';
import type { EachMessagePayload } from 'kafkajs';
import type { ConsumedRecord, ConsumerSettings, Position } from '../protocol.ts';
import { connect } from './connect.ts';

function convert({ topic, partition, message }: EachMessagePayload): ConsumedRecord {
  return {
    topic,
    partition,
    offset: Number(message.offset),
    key: message.key?.toString() ?? null,
    value: message.value?.toString() ?? null,
    headers: Object.entries(message.headers ?? {}).flatMap(([name, values]) =>
      [values].flat().map((value): [string, string] => [name, String(value)]),
    ),
  };
}

const withTextOffset = (at: Position) => ({ ...at, offset: String(at.offset) });

export async function consumerHandle(
  settings: ConsumerSettings,
): Promise<Record<string, (request: never) => unknown>> {
  const consumer = connect(settings).consumer({
    groupId: settings.group,
    readUncommitted: !settings.readCommitted,
    maxBytesPerPartition: settings.fetchBytes,
    maxWaitTimeInMs: 200,
  });
  let arrived: ConsumedRecord[] = [];
  let crash: Error | undefined;
  consumer.on(consumer.events.CRASH, ({ payload }) => {
    if (!payload.restart) crash = payload.error;
  });

  await consumer.connect();
  await consumer.subscribe({ topics: settings.topics, fromBeginning: true });
  await consumer.run({
    autoCommit: false,
    eachMessage: (payload) => Promise.resolve(void arrived.push(convert(payload))),
  });

  return {
    async poll({ max }: { max: number }) {
      if (crash) throw crash;
      if (arrived.length === 0) await sleep(50);
      return arrived.splice(0, max);
    },
    seek(to: Position) {
      consumer.seek(withTextOffset(to));
      arrived = arrived.filter((r) => r.topic !== to.topic || r.partition !== to.partition);
    },
    store: ({ offsets }: { offsets: Position[] }) =>
      consumer.commitOffsets(offsets.map(withTextOffset)),
    close: () => consumer.disconnect(),
  };
}
