/** `check` and `replay` on records that name their schema in a real registry. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordsOf } from '@kafka-gatekeeper/wire';
import {
  freshTopic,
  produceBinary,
  RegistryRelay,
  runGatekeeper,
  scratchDirectory,
  serialize,
  sharedBootstrap,
  sharedRegistry,
  startProxy,
  storedBatches,
  storedRecords,
  uniqueName,
  waitFor,
  writeRules,
} from '../../src/index.ts';
import { avroCharges, chargesIn, decimalRule, withIdInHeader } from './charges.ts';

const upstream = sharedBootstrap();

function checker(rule: object, registry: string) {
  const rules = scratchDirectory('rules');
  writeRules(rules, [rule]);
  return (input: string | Buffer, ...flags: string[]) => {
    const file = join(scratchDirectory('input'), 'records');
    writeFileSync(file, input);
    const args = ['check', '--rules', rules, '--schema-registry', registry, ...flags];
    return runGatekeeper(input === '' ? args : [...args, file]);
  };
}

test.concurrent('check reads Avro through the registry, and says when that is away', async () => {
  using relay = await RegistryRelay.start(await sharedRegistry());
  relay.cut();
  const topic = uniqueName('checked');
  const check = checker(decimalRule([topic]), (await sharedRegistry()).url);
  const [good, bad] = await avroCharges(topic, [
    ['a', 'web', '1.50'],
    ['b', 'app', '-0.25'],
  ]);
  const lines = [good!, bad!].map(({ value }) => value!.toString('base64')).join('\n');
  const { value, headers } = withIdInHeader(bad!);
  const header = `--header=__value_schema_id=hex:${headers![0]!.value!.toString('hex')}`;

  const [fromLines, fromRaw, asJson, down] = await Promise.all([
    check(lines, '--input=base64'),
    check(value!, '--input=raw', header),
    check(good!.value!),
    checker(decimalRule([topic]), relay.url)(lines, '--input=base64'),
  ]);
  expect(fromLines.stdout).toMatch(/^line 2: owner app: .*\n +cost = -0.25\n.*2 records checked/s);
  expect(fromRaw.stdout).toContain('cost = -0.25');
  expect(asJson).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--input raw'),
  });
  expect(down).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('registry') });
});

test.concurrent("check reads Protobuf, and names a field that the subject's schema lacks", async () => {
  const { url } = await sharedRegistry();
  const topic = uniqueName('checked');
  const schema = 'syntax = "proto3"; message Charge { string team = 1; double cost = 2; }';
  const how = { registry: url, topic, value: { type: 'PROTOBUF' as const, schema } };
  const [bad] = await serialize(how, [{ team: 'app', cost: -2.5 }]);
  const check = checker(decimalRule([topic], { schema: { subject: `${topic}-value` } }), url);

  const [alone, ofOtherTopic] = await Promise.all([
    check(''),
    checker(decimalRule([uniqueName('no-subject')]), url)(''),
  ]);
  expect(ofOtherTopic).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('compared with no schema'),
  });
  expect(alone.stderr).toMatch(/^warning: .*:\d+: spec.fields\[0\].* has no field "id"/);
  expect(alone.code).toBe(1);
  const saved = Buffer.concat([bad!.value!, Buffer.from('\n')]);
  expect((await check(saved, '--input=raw')).stdout).toMatch(/owner app: .*cost = -2.5/s);
  expect((await check('{"cost":"-1"}')).stdout).toContain('cost = -1');
});

test.concurrent('replay sends withheld and refused records of each format once, with their framing, after an outage', async () => {
  const registry = await sharedRegistry();
  using relay = await RegistryRelay.start(registry);
  const [withheld, refused, letters] = await Promise.all(
    ['withheld', 'refused', 'letters'].map((name) => freshTopic(upstream, name)),
  );
  const rules = (lowest: number) =>
    Object.entries({ Quarantine: withheld!, Reject: refused! }).map(([action, topic]) => ({
      ...decimalRule([topic], { action, deadLetter: { topic: letters } }, lowest),
      metadata: { name: action.toLowerCase() },
    }));
  const prefix = `--topic-prefix=${uniqueName('replay')}`;
  const args = [prefix, `--schema-registry=${registry.url}`];
  const proxy = await startProxy({ upstream, rules: rules(0), args });
  await using cleanUps = new AsyncDisposableStack();
  cleanUps.defer(() => proxy.kill().then(() => {}));

  const [first, second, hopeless] = await avroCharges(withheld!, [
    ['a', 'web', '-1.00'],
    ['b', 'web', '-1.50'],
    ['c', 'web', '-9.00'],
  ]);
  const [protobuf] = await chargesIn('PROTOBUF', uniqueName('pb'), [['d', 'web', '-1.25']]);
  const [json] = await chargesIn('JSON', uniqueName('json'), [['e', 'web', '-1.75']]);
  const tooLong = Buffer.from('{"id":"longer than its schema allows","team":"web","cost":1}');
  const misfit = { value: Buffer.concat([json!.value!.subarray(0, 5), tooLong]) };
  const credits = [first!, withIdInHeader(second!), protobuf!, json!];
  await produceBinary(proxy.bootstrap, withheld!, [...credits, hopeless!, misfit]);
  for (const record of credits) await produceBinary(proxy.bootstrap, refused!, [record]);
  await waitFor('the letters', async () => (await storedRecords(upstream, letters!)).length === 10);
  await proxy.setRules(rules(-2));

  const common = ['replay', `--upstream=${upstream}`, `--rules=${proxy.rulesPath}`, prefix];
  const replay = (...flags: string[]) => runGatekeeper([...common, '--output=json', ...flags]);
  relay.cut();
  const [without, down] = await Promise.all([
    replay('--dry-run'),
    replay(`--schema-registry=${relay.url}`),
  ]);
  // Only the JSON that fits its schema can be judged with no registry.
  expect(JSON.parse(without.stdout)).toMatchObject({ replayed: 2, skipped: { noRegistry: 8 } });
  expect(without.code).toBe(1);
  expect(down).toMatchObject({ code: 2, stderr: expect.stringContaining('cannot be checked') });

  relay.restore();
  const back = await replay(`--schema-registry=${relay.url}`);
  expect(JSON.parse(back.stdout)).toMatchObject({ replayed: 8, skipped: { invalid: 2, copy: 6 } });
  for (const topic of [withheld!, refused!]) {
    const batches = await storedBatches(upstream, topic);
    const replayed = batches.filter((batch) => batch.isTransactional && !batch.isControl);
    const contents = replayed
      .flatMap((batch) => [...recordsOf(batch)])
      .map(({ value, headers }) => {
        return { value, headers: headers.filter(({ key }) => key !== 'kafka-gatekeeper-replay') };
      });
    expect(contents).toEqual(credits.map(({ value, headers }) => ({ value, headers })));
  }
});
