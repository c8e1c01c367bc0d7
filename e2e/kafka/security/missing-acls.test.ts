/** With a right missing, the product loses nothing and names that right. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  allow,
  createAuthority,
  createTopics,
  freshTopic,
  loginOf,
  openProducer,
  produceBinary,
  runGatekeeper,
  scratchDirectory,
  startSecuredKafka,
  storedRecords,
  writeRules,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { CORRECTED } from '../replay/setup.ts';
import { APPLICATION, ownLogin, proxyForTest } from './fixture.ts';

const onCosts = (...operations) => ({ on: 'TOPIC', name: 'costs*', operations });
const onOurs = (...operations) => ({ on: 'TOPIC', name: 'kafka-gatekeeper.*', operations });
const GRANTS = {
  app: APPLICATION,
  gateway: [{ on: 'TOPIC', name: '*', operations: ['ALL'] }],
  nobody: [{ on: 'TOPIC', name: 'letters', operations: ['DESCRIBE'] }],
  reader: [onCosts('READ')],
  noconfigs: [onCosts('DESCRIBE'), onOurs('CREATE', 'READ', 'WRITE')],
  nolog: [onCosts('DESCRIBE', 'DESCRIBE_CONFIGS'), onOurs('CREATE', 'WRITE')],
  nowrite: [
    onCosts('READ', 'DESCRIBE_CONFIGS'),
    onOurs('CREATE', 'READ', 'WRITE'),
    { on: 'TRANSACTIONAL_ID', name: 'kafka-gatekeeper.replay.*', operations: ['WRITE'] },
  ],
  noread: [
    onCosts('WRITE'),
    onOurs('CREATE', 'READ', 'WRITE'),
    { on: 'TOPIC', name: 'letters', operations: ['READ'] },
    { on: 'TRANSACTIONAL_ID', name: 'kafka-gatekeeper.replay.*', operations: ['WRITE'] },
  ],
};
let authority, cluster, upstream;

beforeAll(async () => {
  authority = await createAuthority();
  cluster = await startSecuredKafka(authority, Object.keys(GRANTS));
  upstream = cluster.bootstrapOf('SASL');
  await createTopics(cluster.bootstrap, ['letters']);
  for (const [user, grants] of Object.entries(GRANTS)) await allow(cluster, user, grants);
});
afterAll(() => cluster?.stop());

async function gatewayAs(user, spec) {
  const topic = await freshTopic(cluster.bootstrap, 'costs');
  const rules = [costRule('costs', [topic], { action: 'Quarantine', ...spec })];
  const proxy = await (
    await proxyForTest({ upstream, rules, args: ownLogin(user, 'PLAIN') })
  ).ready();
  const producer = await openProducer('java', {
    bootstrap: proxy.bootstrap,
    sasl: loginOf('app', 'PLAIN'),
  });
  return { topic, proxy, producer };
}

test.each([
  ['noconfigs', 'CleanupPolicyUnknown', 'DescribeConfigs'],
  ['nolog', 'QuarantineLogUnavailable', 'Read and Write on kafka-gatekeeper.quarantine'],
])('as %s, Quarantine refuses bad batches and the status has %s', async (user, reason, cure) => {
  const { topic, proxy, producer } = await gatewayAs(user);
  await using _ = producer;
  await expect
    .poll(async () => (await proxy.status()).notices)
    .toMatchObject([{ reason, message: expect.stringContaining(cure) }]);
  await expect(producer.deliver(topic, [bad(1)])).rejects.toThrow(reason);
  await producer.deliver(topic, [good(2)]);
  expect(await storedRecords(cluster.bootstrap, topic)).toMatchObject([{ value: good(2) }]);
});

test('without Read on the source topic, replay sends the letters, exits 1 and says so', async () => {
  const spec = { action: 'Quarantine', deadLetter: { topic: 'letters' } };
  const { topic, proxy, producer } = await gatewayAs('gateway', spec);
  await using _ = producer;
  await producer.deliver(topic, [bad(1)]);
  await expect.poll(() => storedRecords(cluster.bootstrap, 'letters')).toHaveLength(1);
  await proxy.setRules([costRule('costs', [topic], { ...spec, ...CORRECTED })]);

  const flags = [
    '--upstream',
    upstream,
    '--rules',
    proxy.rulesPath,
    ...ownLogin('noread', 'PLAIN'),
  ];
  expect(await runGatekeeper(['replay', ...flags])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/1 replayed\nCannot read costs.*saw only letters.*needs Read/),
  });
});

test('without Write on the source topic, replay stops and does not ask for Read', async () => {
  const { topic, proxy, producer } = await gatewayAs('gateway');
  await using _ = producer;
  await producer.deliver(topic, [bad(1)]);
  await proxy.setRules([costRule('costs', [topic], { action: 'Quarantine', ...CORRECTED })]);

  const login = ownLogin('nowrite', 'PLAIN');
  const flags = ['--upstream', upstream, '--rules', proxy.rulesPath, ...login];
  const { code, stdout, stderr } = await runGatekeeper(['replay', ...flags]);
  expect(code).not.toBe(0);
  expect(stdout + stderr).toContain(`writing to ${topic}: TOPIC_AUTHORIZATION_FAILED`);
  expect(stdout + stderr).not.toContain('needs Read');
});

test('check reads a topic over TLS with Read alone, and asks for Read if it has Describe or nothing', async () => {
  const topic = await freshTopic(cluster.bootstrap, 'costs');
  await produceBinary(cluster.bootstrap, topic, [{ value: Buffer.from(good(0)) }]);
  const rules = scratchDirectory('rules');
  writeRules(rules, [costRule('costs', [topic])]);
  const tls = [
    `--upstream=${cluster.bootstrapOf('SASLTLS')}`,
    `--upstream-ca-file=${authority.caFile}`,
  ];
  const flags = [`--rules=${rules}`, `--topic=${topic}`, ...tls];
  const checkAs = (user) => runGatekeeper(['check', ...flags, ...ownLogin(user, 'SCRAM-SHA-512')]);

  const [allowed, ...refused] = await Promise.all(['reader', 'noconfigs', 'nobody'].map(checkAs));
  expect(allowed).toMatchObject({ code: 0, stdout: '1 record checked, none invalid.\n' });
  for (const result of refused)
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('the ACL Read') });
});

test('trace names the ACL that it lacks, and goes on where it can', async () => {
  const spec = { action: 'Quarantine', deadLetter: { topic: 'letters' } };
  const { topic, proxy, producer } = await gatewayAs('gateway', spec);
  await using _ = producer;
  await producer.deliver(topic, [bad(1)]);
  const flags = ['--upstream', upstream, '--topic', topic, '--rules', proxy.rulesPath];
  const run = (command, user) =>
    runGatekeeper([command, ...flags, '--where', 'self.id == 1', ...ownLogin(user, 'PLAIN')]);

  const [onlyTopic, ...refused] = await Promise.all([
    run('trace', 'app'),
    run('trace', 'noread'),
    run('browse', 'noread'),
  ]);
  expect(JSON.parse(onlyTopic.stdout)).toMatchObject({ offset: 0, state: 'marked' });
  for (const name of ['kafka-gatekeeper.quarantine', 'kafka-gatekeeper.replays', 'letters'])
    expect(onlyTopic.stderr).toContain(`Without Read on ${name},`);
  for (const { code, stderr } of refused) {
    expect(code).toBe(2);
    expect(stderr).toContain(`read topic ${topic}. Grant it the ACL Read`);
  }
});
