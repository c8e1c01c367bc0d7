/** `browse` and `trace`, on a real broker and through the gateway. */
import { expect, test } from 'vitest';
import { buildBatch } from '@kafka-gatekeeper/wire';
import {
  freshTopic,
  openProducer,
  runGatekeeper,
  sharedBootstrap,
  storedRecords,
  wireClient,
} from '../src/index.ts';
import { openScene } from './audit/scene.ts';
import { AuditStack, quickPolicy } from './audit/stack.ts';
import { bad, good } from './billing.ts';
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
    { offset: 1, fate: { kind: 'replayed' }, copy: { partition: 0, offset: 2 } },
    { offset: 2, state: 'stored', original: { offset: 1 }, today: { violations: [] } },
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

test('an open transaction is named, and an aborted record is shown as one', async () => {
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

test("trace gives the auditor's verdict for each group", async () => {
  const upstream = sharedBootstrap();
  await using stack = new AuditStack(upstream, [quickPolicy('traced', { topics: ['traced*'] })]);
  const [proxy, auditor] = await Promise.all([stack.proxy(), stack.auditor()]);
  await using scene = await openScene({ stack, auditor, bootstrap: proxy.bootstrap }, 'traced');
  const warehouse = scene.group('kafkajs', 'warehouse');
  await scene.produce(10);
  await warehouse.readAll();
  await scene.expectComplete([warehouse]);

  const flags = [
    '--topic-prefix',
    stack.prefix,
    '--url',
    auditor.url,
    '--partition',
    '0',
    '--offset',
    '7',
  ];
  expect(await find('trace', upstream, scene.topic, ...flags)).toMatchObject({
    code: 0,
    lines: [{ partition: 0, offset: 7, groups: { [warehouse.name]: 'complete' } }],
  });
});
