/** `browse` and `trace`, on a real broker and through the gateway. */
import { expect, test } from 'vitest';
import { buildBatch } from '@kafka-gatekeeper/wire';
import { sendValues } from '../console/gateway.ts';
import {
  freshTopic,
  openProducer,
  produceBinary,
  runGatekeeper,
  sharedBootstrap,
  sharedRegistry,
  storedRecords,
  uniqueName,
  wireClient,
} from '../src/index.ts';
import { AuditStack, quickPolicy } from './audit/stack.ts';
import { consume } from './audit/traffic.ts';
import { bad, costRule, good } from './billing.ts';
import { avroCharges, chargesIn } from './formats/charges.ts';
import { batchOf } from './proxy/raw-client.ts';
import { replayScene } from './replay/setup.ts';

async function find(command: string, upstream: string, topic: string, ...flags: string[]) {
  const source = ['--upstream', upstream, '--topic', topic, '--output', 'json'];
  const { code, stdout, stderr } = await runGatekeeper([command, ...source, ...flags]);
  expect(code, stderr).not.toBe(2);
  const lines = stdout.split('\n').filter(Boolean);
  return { code, stderr, lines: lines.map((line) => JSON.parse(line)) };
}

test('browse pages back through the partitions, and says when a bound ended it', async () => {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'browse', { partitions: 2 });
  using kafka = wireClient(upstream);
  const start = Date.now() - 1000;
  for (let batch = 0; batch < 6; batch++) {
    const ids = Array.from({ length: 50 }, (_, index) => batch * 50 + index);
    const records = ids.map((id) => ({ value: Buffer.from(good(id)), timestamp: start + id }));
    await kafka.produce(topic, batch % 2, buildBatch(records, { compression: 'gzip' }));
  }

  const first = await find('browse', upstream, topic);
  const cursor = /--cursor (\S+)/.exec(first.stderr)![1]!;
  const rest = await find('browse', upstream, topic, '--cursor', cursor, '--max-matches', '500');
  const ids = [...first.lines, ...rest.lines].map(({ value }) => value.id);
  expect(ids).toEqual([...Array(300).keys()].reverse());
  expect(
    await find('browse', upstream, topic, '--where', 'self.id == 299', '--limit', '10'),
  ).toMatchObject({
    code: 1,
    lines: [],
    stderr: expect.stringContaining('stopped at --limit'),
  });
});

test('through the gateway, trace finds a withheld record and follows it to its copy', async () => {
  const { topic, topicPrefix, proxy, client, correct, replay } = await replayScene('Quarantine');
  await client.produce(topic, batchOf([good(0), bad(1)]));
  const flags = [
    '--topic-prefix',
    topicPrefix,
    '--rules',
    proxy.rulesPath,
    '--where',
    'self.id == 1',
  ];
  const trace = async () => (await find('trace', proxy.bootstrap, topic, ...flags)).lines;
  const violations = [{ check: 'cost' }];
  expect(await trace()).toMatchObject([
    { offset: 1, state: 'withheld', marks: { violations }, today: { violations } },
  ]);

  await correct();
  expect(await replay()).toMatchObject({ replayed: 1 });
  // The broker writes a transaction's marker after it has answered the commit.
  await expect.poll(trace, { timeout: 20_000 }).toMatchObject([
    { offset: 2, state: 'stored', original: { offset: 1 }, today: { violations: [] } },
    { offset: 1, fate: { kind: 'replayed' }, copy: { partition: 0, offset: 2 } },
  ]);
});

test('a refused record is found as a dead letter, and never called missing', async () => {
  const upstream = sharedBootstrap();
  const { topic, letters, topicPrefix, proxy, client } = await replayScene('Reject');
  await client.produce(topic, batchOf([bad(1)]));
  await expect.poll(() => storedRecords(upstream, letters)).toHaveLength(1);
  const flags = ['--topic-prefix', topicPrefix, '--where', 'self.id == 1'];

  expect(await find('trace', upstream, topic, ...flags)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Refused records were not searched'),
  });
  const { lines } = await find('trace', upstream, topic, ...flags, '--rules', proxy.rulesPath);
  expect(lines).toMatchObject([{ offset: null, state: 'refused', letter: { topic: letters } }]);
});

test.concurrent('an open transaction is named, and an aborted record is shown as one', async ({
  expect,
}) => {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'aborted', { partitions: 1 });
  await using producer = await openProducer('franz-go', {
    bootstrap: upstream,
    mode: 'transactional',
  });
  const trace = () => find('trace', upstream, topic, '--where', 'self.id == 1');
  await producer.begin();
  await producer.deliver(topic, [good(1)]);
  expect(await trace()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('a transaction is open'),
  });
  await producer.abort();
  await expect
    .poll(trace, { timeout: 20_000 })
    .toMatchObject({ lines: [{ offset: 0, state: 'aborted' }] });
});

test.concurrent('Avro and Protobuf records are decoded and searched through the registry', async () => {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'framed');
  const [avro, protobuf] = await Promise.all([
    avroCharges(topic, [
      ['a1', 'web', '1.50'],
      ['a2', 'app', '2.25'],
    ]),
    chargesIn('PROTOBUF', `${topic}-other`, [
      ['p1', 'web', '3.5'],
      ['p2', 'app', '4'],
    ]),
  ]);
  await produceBinary(upstream, topic, [...avro, ...protobuf]);
  const flags = ['--where', 'self.team == "web"', '--order', 'oldest'];
  const { url } = await sharedRegistry();

  const { lines } = await find('browse', upstream, topic, ...flags, '--schema-registry', url);
  expect(lines).toMatchObject([
    { offset: 0, value: { id: 'a1', cost: 1.5 } },
    { offset: 2, value: { id: 'p1', cost: 3.5 } },
  ]);
  expect(await find('trace', upstream, topic, ...flags)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/4 of the records could not be decoded.*--schema-registry/),
  });
});

test.concurrent('trace says in plain words whether a record reached its group', async ({
  expect,
}) => {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'traced');
  const group = uniqueName('warehouse');
  await using stack = new AuditStack(upstream, [
    costRule('cost', [topic], { action: 'Quarantine' }),
    quickPolicy('traced', { topics: [topic], consumerGroups: [group] }),
  ]);
  const [proxy, auditor] = await Promise.all([stack.proxy(), stack.auditor()]);
  const common = [
    '--upstream',
    upstream,
    '--topic-prefix',
    stack.prefix,
    '--rules',
    stack.rulesPath,
  ];
  await sendValues(proxy.bootstrap, topic, [good(0), bad(1), bad(2)]);
  await sendValues(upstream, topic, [bad(3)]);
  const listed = await runGatekeeper(['dead-letters', 'list', ...common, '--output', 'json']);
  const [first, second] = JSON.parse(listed.stdout).letters;
  await runGatekeeper(['replay', ...common, '--id', first.id, '--set', 'cost=1.5']);
  await runGatekeeper([
    'dead-letters',
    'discard',
    ...common,
    '--id',
    second.id,
    '--reason',
    'a test',
  ]);
  await consume(proxy.bootstrap, { topic, group, until: 5 });
  await expect
    .poll(() => auditor.verdicts(topic, group), { timeout: 20_000 })
    .toMatch(/^0-3 complete, 3-5 delivered/);

  const trace = ['trace', ...common, '--topic', topic, '--url', auditor.url];
  const [text, json] = await Promise.all([
    runGatekeeper([...trace, '--where', 'self.id < 4', '--order', 'oldest', '--output', 'text']),
    runGatekeeper([...trace, '--partition', '0', '--offset', '0']),
  ]);
  const storyAt = (offset: number) =>
    text.stdout.split('\n\n').find((story) => story.startsWith(`partition 0, offset ${offset} `));
  expect(storyAt(0)).toContain(`It reached ${group}.`);
  expect(storyAt(1)).toContain(`It reached ${group}, as a repaired copy.`);
  expect(storyAt(2)).toMatch(new RegExp(`discarded.*: a test.\n  It did not reach ${group}.`));
  expect(storyAt(3)).toMatch(new RegExp(`around the gateway.*It reached ${group}.`, 's'));
  expect(json.code).toBe(0);
  expect(JSON.parse(json.stdout)).toMatchObject({
    offset: 0,
    reached: { [group]: 'yes' },
    groups: { [group]: 'complete' },
  });
});
