/** Confluent's serializers write both the letters and what their repairs must come to. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { recordsOf } from '@kafka-gatekeeper/wire';
import {
  freshTopic,
  produceBinary,
  runGatekeeper,
  scratchDirectory,
  sharedBootstrap,
  sharedRegistry,
  startProxy,
  storedBatches,
  uniqueName,
} from '../../src/index.ts';
import { avroCharges, chargesIn, decimalRule, withIdInHeader } from './charges.ts';

test('framed Avro, Protobuf and JSON Schema records are repaired with --set and --from', async () => {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'repair');
  const args = [
    `--topic-prefix=${uniqueName('repair')}`,
    `--schema-registry=${(await sharedRegistry()).url}`,
  ];
  const rules = [decimalRule([topic], { action: 'Quarantine' })];
  const proxy = await startProxy({ upstream, rules, args });
  onTestFinished(() => proxy.kill().then(() => {}));
  const run = (...command) =>
    runGatekeeper([...command, `--upstream=${upstream}`, `--rules=${proxy.rulesPath}`, ...args]);
  async function inEachFormat(team, cost) {
    const charges = [['a', team, cost]];
    const [avro] = await avroCharges(topic, charges);
    const [protobuf] = await chargesIn('PROTOBUF', `${topic}-protobuf`, charges);
    const [json] = await chargesIn('JSON', `${topic}-json`, charges);
    return [avro, withIdInHeader(avro), protobuf, json];
  }
  for (const team of ['web', 'ads'])
    await produceBinary(proxy.bootstrap, topic, await inEachFormat(team, '-1.25'));

  expect(await run('replay', '--owner=web', '--set=cost=-cost')).toMatchObject({ code: 0 });
  const from = join(scratchDirectory('export'), 'letters.jsonl');
  const { stdout } = await run('dead-letters', 'export');
  writeFileSync(from, stdout.replaceAll('"cost":-1.25', '"cost":1234.75'));
  expect(await run('replay', `--from=${from}`)).toMatchObject({ code: 0 });

  const batches = await storedBatches(upstream, topic);
  const copies = batches
    .filter((batch) => batch.isTransactional && !batch.isControl)
    .flatMap((batch) => [...recordsOf(batch)]);
  const expected = [
    ...(await inEachFormat('web', '1.25')),
    ...(await inEachFormat('ads', '1234.75')),
  ];
  expect(copies.map(({ value, headers }) => ({ value, headers: headers.slice(0, -2) }))).toEqual(
    expected.map(({ value, headers = [] }) => ({ value, headers })),
  );
});
