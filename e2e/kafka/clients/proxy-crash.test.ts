import { expect, onTestFinished, test } from 'vitest';
import {
  freshTopic,
  openProducer,
  producedTopic,
  sharedBootstrap,
  startTappedProxy,
  storedRecords,
} from '../../src/index.ts';
import { costRule, mixed } from '../billing.ts';

test('a Java producer outlives a killed proxy, and each record is stored once', async () => {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'crash', { replicas: [[2, 3]] });

  // The worst moment: the broker has stored a batch, and the producer has not heard of it.
  const acknowledgementLost = Promise.withResolvers<void>();
  let acknowledgements = 0;
  const { proxy, bootstrap } = await startTappedProxy(
    { upstream, rules: [costRule('costs', [topic])] },
    () => {
      let cut = false;
      return {
        response(_, request, pass) {
          if (producedTopic(request) && ++acknowledgements === 20) cut = true;
          if (cut) acknowledgementLost.resolve();
          else pass();
        },
      };
    },
  );
  const values = mixed(1000);
  const settings = { bootstrap, mode: 'idempotent', batchBytes: 2048 } as const;
  await using producer = await openProducer('java', settings);
  const delivering = producer.deliver(topic, values);

  await acknowledgementLost.promise;
  await proxy.kill();
  const fresh = await proxy.replacement();
  onTestFinished(() => void fresh.kill());

  expect(await delivering).toEqual([...values.keys()]);
  expect((await storedRecords(upstream, topic)).map(({ value }) => value)).toEqual(values);
  expect((await fresh.metrics()).sum('records_total', { topic })).toBeGreaterThan(0);
});
