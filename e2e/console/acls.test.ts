/** Gives the auditor the ACLs of docs/reference/acls.md row by row, and tries each row before and after. */
import { AlterPartitionReassignments } from '@kafka-gatekeeper/wire';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { quickPolicy } from '../kafka/audit/stack.ts';
import { bad, costRule, good } from '../kafka/billing.ts';
import { ownLogin } from '../kafka/security/fixture.ts';
import {
  allow,
  createAuthority,
  createTopics,
  kafkaJs,
  loginOf,
  resetOffsets,
  startSecuredKafka,
  waitFor,
  wireClient,
  withAdmin,
  writeRules,
  type Grant,
  type KafkaCluster,
} from '../src/index.ts';
import { ConsoleStack, type Console } from './gateway.ts';

const DENIED = { status: 400, body: { error: expect.stringContaining('lacks an ACL') } };

let kafka: KafkaCluster;
let stack: ConsoleStack;
let auditor: Console;

const grant = (...grants: Grant[]) => allow(kafka, 'auditor', grants);
const onTopics = (...operations: Grant['operations']): Grant => ({
  on: 'TOPIC',
  name: '*',
  operations,
});

beforeAll(async () => {
  kafka = await startSecuredKafka(await createAuthority(), ['auditor', 'proxy'], { brokers: 2 });
  stack = new ConsoleStack(kafka.bootstrapOf('SASL'), [costRule('costs', ['costs'])]);
  await Promise.all([
    createTopics(kafka.bootstrap, ['costs'], { replicas: [[1]] }),
    grant(
      { on: 'TOPIC', name: `${stack.prefix}.*`, operations: ['CREATE', 'READ', 'WRITE'] },
      { on: 'GROUP', name: `${stack.prefix}.auditor`, operations: ['READ'] },
    ),
    allow(kafka, 'proxy', [
      { on: 'TOPIC', name: 'costs', operations: ['WRITE'] },
      { on: 'TOPIC', name: `${stack.prefix}.quality`, operations: ['WRITE'] },
    ]),
  ]);
  auditor = await stack.console([...stack.tokenFlags, ...ownLogin('auditor', 'PLAIN')]);
});
afterAll(() => Promise.all([stack?.[Symbol.asyncDispose](), kafka?.stop()]));

test("data quality needs only the console's own topics", async () => {
  const proxy = await stack.proxy({ brokerIds: [1, 2], args: ownLogin('proxy', 'PLAIN') });
  const sasl = { ...loginOf('proxy', 'PLAIN'), mechanism: 'plain' } as const;
  const producer = kafkaJs(proxy.bootstrap, { sasl }).producer();
  await producer.connect();
  await producer.send({ topic: 'costs', messages: [{ value: good(0) }, { value: bad(1) }] });
  await producer.disconnect();
  await proxy.stop();
  await expect
    .poll(() => auditor.read('/quality'))
    .toMatchObject({ totals: { records: 2, invalid: 1 } });
});

test('the cluster pages show what may be described, and no size that they cannot know', async () => {
  await withAdmin(kafka.bootstrap, (admin) =>
    admin.setOffsets({
      groupId: 'warehouse',
      topic: 'costs',
      partitions: [{ partition: 0, offset: '1' }],
    }),
  );
  await expect
    .poll(() => auditor.read('/cluster'))
    .toMatchObject({
      stale: false,
      brokers: [{ bytes: null }, { bytes: null }],
    });
  expect(await auditor.call('GET', '/topics/costs')).toMatchObject({ status: 404 });
  expect(await auditor.call('GET', '/topics/costs/configs')).toMatchObject(DENIED);
  const blind = [{ topic: `${stack.prefix}.quality`, partition: 0, to: [1] }];
  expect(await auditor.call('POST', '/moves', { partitions: blind, throttle: null })).toMatchObject(
    DENIED,
  );
  expect(await auditor.read('/moves')).toMatchObject({ moves: [] });

  await grant(
    { on: 'CLUSTER', operations: ['DESCRIBE'] },
    { on: 'GROUP', name: '*', operations: ['DESCRIBE'] },
    onTopics('DESCRIBE', 'DESCRIBE_CONFIGS'),
  );
  await expect
    .poll(() => auditor.read('/topics/costs'))
    .toMatchObject({ partitions: [{ leader: 1, endOffset: 2, bytes: expect.any(Number) }] });
  await expect.poll(() => auditor.read('/groups/warehouse')).toMatchObject({ lag: 1, members: [] });
  expect(await auditor.call('GET', '/topics/costs/configs')).toMatchObject({ status: 200 });
});

test('topics are created, grown and configured once that is allowed', async () => {
  const changes = [
    ['POST', '/topics', { name: 'orders', partitions: 1, replicationFactor: 1 }],
    ['POST', '/topics/costs/partitions', { partitions: 2 }],
    ['PATCH', '/topics/costs/configs', { configs: { 'retention.ms': '86400000' } }],
  ] as const;
  for (const [method, path, body] of changes)
    expect(await auditor.call(method, path, body), path).toMatchObject(DENIED);
  await grant(onTopics('CREATE', 'ALTER', 'ALTER_CONFIGS'));
  for (const [method, path, body] of changes)
    expect((await auditor.call(method, path, body)).body, path).toEqual(body);
});

test('a move that Kafka denies leaves nothing behind, and runs once it is allowed', async () => {
  const move = { partitions: [{ topic: 'costs', partition: 0, to: [2] }], throttle: 2 ** 20 };
  const settled = () =>
    waitFor('every move to end with no throttle left', async () => {
      const { moves } = await auditor.read<any>('/moves');
      return moves.every((each) => each.endedAt && each.throttledResources.length === 0) && moves;
    });
  for (const operation of ['DESCRIBE_CONFIGS', 'ALTER_CONFIGS', 'ALTER'] as const) {
    expect(await auditor.call('POST', '/moves', move), operation).toMatchObject(DENIED);
    await settled();
    await grant({ on: 'CLUSTER', operations: [operation] });
  }
  expect(await auditor.call('POST', '/moves', move)).toMatchObject({ status: 201 });
  expect((await settled()).map(({ state }) => state)).toEqual(['completed', 'failed', 'failed']);
});

test('an election needs no more than a move', async () => {
  await createTopics(kafka.bootstrap, ['leaders'], { replicas: [[1, 2]] });
  using client = wireClient(kafka.bootstrap);
  await client.request(AlterPartitionReassignments, {
    topics: [{ name: 'leaders', partitions: [{ partitionIndex: 0, replicas: [2, 1] }] }],
  });
  await waitFor(
    'the new order',
    async () => (await auditor.read<any>('/topics/leaders')).topic?.notOnPreferredLeader,
  );
  expect((await auditor.call('POST', '/leader-elections', { topic: 'leaders' })).body).toEqual({
    elected: 1,
    failed: [],
  });
});

test('a group is rewound once the auditor may commit for it', async () => {
  const [topic, groupId] = ['audited', 'loader'];
  await Promise.all([
    createTopics(kafka.bootstrap, [topic]),
    grant({ on: 'TOPIC', name: topic, operations: ['READ'] }),
    allow(kafka, 'proxy', [
      { on: 'TOPIC', name: topic, operations: ['READ', 'WRITE', 'DESCRIBE_CONFIGS'] },
      { on: 'TOPIC', name: `${stack.prefix}.*`, operations: ['CREATE', 'WRITE'] },
      { on: 'GROUP', name: groupId, operations: ['READ'] },
    ]),
  ]);
  const policy = { topics: [topic], consumerGroups: [groupId], deadline: '1h' };
  writeRules(stack.rulesPath, [quickPolicy('audited', policy)]);
  const proxy = await stack.proxy({ brokerIds: [1, 2], args: ownLogin('proxy', 'PLAIN') });
  await waitFor('the policy', async () => (await auditor.partitions(topic)).length);
  const sasl = loginOf('proxy', 'PLAIN');
  const producer = kafkaJs(proxy.bootstrap, { sasl: { ...sasl, mechanism: 'plain' } }).producer();
  await producer.connect();
  await producer.send({ topic, messages: [{ value: good(0) }] });
  await producer.disconnect();
  // kafkajs would join the group to set its offset, which the audit cannot tell from reading.
  const offsets = [{ topic, partition: 0, offset: 1 }];
  await resetOffsets('java', { bootstrap: proxy.bootstrap, sasl, group: groupId, offsets });
  await expect.poll(() => auditor.verdicts(topic, groupId)).toBe('0-1 skipped reset');
  const { id } = await waitFor('the finding', async () => (await auditor.findings(topic))[0]);

  const rewind = () => auditor.call('POST', `/audit/findings/${id}/rewind`, { committed: 1 });
  expect(await rewind()).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining("the auditor's Kafka user lacks an ACL on the group") },
  });
  await grant({ on: 'GROUP', name: groupId, operations: ['READ'] });
  expect(await rewind()).toMatchObject({ status: 200, body: { committed: 1, target: 0 } });
});
