import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  freshTopic,
  openConsumer,
  openProducer,
  scratchDirectory,
  sharedBootstrap,
  startJava,
  startProxy,
  storedRecords,
} from '../../src/index.ts';
import { costRule, isBad, mixed } from '../billing.ts';

test('Kafka Streams copies each good record exactly once, across a killed proxy', async () => {
  const upstream = sharedBootstrap();
  const [input, output] = [await freshTopic(upstream, 'in'), await freshTopic(upstream, 'out')];
  const rules = [
    costRule('input', [input], { action: 'Quarantine' }),
    costRule('output', [output], { action: 'Reject' }),
  ];
  let proxy = await startProxy({ upstream, rules });
  const { bootstrap } = proxy;
  const streams = await startJava({
    main: 'CopyTopic',
    sources: [join(import.meta.dirname, 'CopyTopic.java')],
    args: [bootstrap, input, output, scratchDirectory('streams')],
  });
  onTestFinished(() => void Promise.all([streams.kill(), proxy.kill()]));

  const values = mixed(2000);
  const expected = values.filter((value) => !isBad(value));
  await using producer = await openProducer('franz-go', { bootstrap, mode: 'idempotent' });
  await using consumer = await openConsumer('franz-go', { bootstrap: upstream, topics: [output] });
  const keyed = values.map((value) => ({ key: 'account', value }));

  await producer.deliver(input, keyed.slice(0, 500));
  await consumer.read(1);
  await producer.deliver(input, keyed.slice(500, 1500));
  await proxy.kill();
  proxy = await proxy.replacement();
  await producer.deliver(input, keyed.slice(1500));
  await consumer.read(expected.length - 1);

  const committed = (await storedRecords(upstream, output)).filter(({ aborted }) => !aborted);
  expect(committed.map(({ value }) => value)).toEqual(expected);
});
