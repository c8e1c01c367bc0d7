import { setTimeout as sleep } from 'node:timers/promises';
import type { Consumer, EachMessagePayload } from 'kafkajs';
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

/** Returns a check that throws once the consumer has crashed for good. */
async function subscribe(consumer: Consumer, settings: ConsumerSettings): Promise<() => void> {
  let crash: Error | undefined;
  consumer.on(consumer.events.CRASH, ({ payload }) => {
    if (!payload.restart) crash = payload.error;
  });
  const starts = settings.startAt ?? [];
  consumer.on(consumer.events.GROUP_JOIN, () => {
    for (const start of starts.splice(0)) consumer.seek(withTextOffset(start));
  });
  await consumer.connect();
  await consumer.subscribe({ topics: settings.topics, fromBeginning: !settings.fromLatest });
  return () => {
    if (crash) throw crash;
  };
}

/** After a crash kafkajs starts again on a timer, even if it has been closed in the meantime. */
function closeForGood(consumer: Consumer): Promise<void> {
  consumer.on(consumer.events.FETCH_START, () => void consumer.disconnect().catch(() => {}));
  return consumer.disconnect();
}

export type Operations = Record<string, (request: never) => unknown>;

async function withManualCommits(settings: ConsumerSettings): Promise<Operations> {
  const consumer = connect(settings).consumer({
    groupId: settings.group,
    readUncommitted: !settings.readCommitted,
    maxBytesPerPartition: settings.fetchBytes,
    maxWaitTimeInMs: 200,
    ...(settings.replacedOnCrash && { retry: { restartOnFailure: () => Promise.resolve(false) } }),
  });
  let arrived: ConsumedRecord[] = [];
  const throwIfCrashed = await subscribe(consumer, settings);
  await consumer.run({
    autoCommit: false,
    eachMessage: (payload) => Promise.resolve(void arrived.push(convert(payload))),
  });

  return {
    async poll({ max }: { max: number }) {
      throwIfCrashed();
      if (arrived.length === 0) await sleep(50);
      return arrived.splice(0, max);
    },
    seek(to: Position) {
      consumer.seek(withTextOffset(to));
      arrived = arrived.filter((r) => r.topic !== to.topic || r.partition !== to.partition);
    },
    store: ({ offsets }: { offsets: Position[] }) =>
      consumer.commitOffsets(offsets.map(withTextOffset)),
    close: () => closeForGood(consumer),
  };
}

/** kafkajs commits each record whose handler has returned, so the handler returns only in a poll. */
async function withDefaults(settings: ConsumerSettings): Promise<Operations> {
  const consumer = connect(settings).consumer({ groupId: settings.group });
  const arrived: ConsumedRecord[] = [];
  let wanted = 0;
  let changed = Promise.withResolvers<void>();
  function want(count: number): void {
    wanted = count;
    changed.resolve();
    changed = Promise.withResolvers();
  }
  const throwIfCrashed = await subscribe(consumer, settings);
  await consumer.run({
    async eachMessage(payload) {
      arrived.push(convert(payload));
      while (arrived.length >= wanted) await changed.promise;
    },
  });

  return {
    async poll({ max }: { max: number }) {
      throwIfCrashed();
      want(max);
      await sleep(100);
      want(0);
      return arrived.splice(0);
    },
    seek: (to: Position) => consumer.seek(withTextOffset(to)),
    async close() {
      const closed = closeForGood(consumer);
      want(Infinity);
      await closed;
      return arrived;
    },
  };
}

export function consumerHandle(settings: ConsumerSettings): Promise<Operations> {
  return settings.defaults ? withDefaults(settings) : withManualCommits(settings);
}
