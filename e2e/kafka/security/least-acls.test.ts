/** Runs the product with just the ACLs that docs/reference/acls.md lists. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  allow,
  auditPolicy,
  createAuthority,
  createTopics,
  Gatekeeper,
  type Grant,
  loginOf,
  openConsumer,
  openProducer,
  reservePorts,
  runGatekeeper,
  scrape,
  startProxy,
  startSecuredKafka,
  storedRecords,
  writeRules,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { APPLICATION, ownLogin } from './fixture.ts';

const [topic, deadLetters] = ['costs', 'dead-letters'];

const LEAST: Record<string, Grant[]> = {
  proxy: [
    { on: 'TOPIC', name: topic, operations: ['DESCRIBE', 'DESCRIBE_CONFIGS'] },
    { on: 'TOPIC', name: deadLetters, operations: ['WRITE'] },
    { on: 'TOPIC', name: 'kafka-gatekeeper.*', operations: ['CREATE', 'WRITE'] },
    { on: 'TOPIC', name: 'kafka-gatekeeper.quarantine', operations: ['READ'] },
  ],
  auditor: [
    { on: 'TOPIC', name: topic, operations: ['READ'] },
    { on: 'TOPIC', name: 'kafka-gatekeeper.*', operations: ['CREATE', 'READ', 'WRITE'] },
    { on: 'GROUP', name: 'kafka-gatekeeper.auditor', operations: ['READ'] },
    { on: 'GROUP', name: 'kafka-gatekeeper.monitors', operations: ['READ'] },
    { on: 'GROUP', name: 'warehouse', operations: ['DESCRIBE'] },
  ],
  replay: [
    { on: 'TOPIC', name: deadLetters, operations: ['READ'] },
    { on: 'TOPIC', name: topic, operations: ['READ', 'WRITE', 'DESCRIBE_CONFIGS'] },
    { on: 'TOPIC', name: 'kafka-gatekeeper.*', operations: ['CREATE', 'READ', 'WRITE'] },
    { on: 'TRANSACTIONAL_ID', name: 'kafka-gatekeeper.replay.*', operations: ['WRITE'] },
  ],
  release: [
    { on: 'TOPIC', name: 'kafka-gatekeeper.quarantine', operations: ['READ', 'WRITE'] },
    { on: 'TOPIC', name: 'kafka-gatekeeper.replays', operations: ['READ'] },
    { on: 'TOPIC', name: topic, operations: ['READ'] },
    { on: 'TRANSACTIONAL_ID', name: 'kafka-gatekeeper.replay.*', operations: ['WRITE'] },
  ],
};

const monitors = [{ name: 'alive', freshness: { within: '1h' }, per: 'owner' }];
const rules = (spec) => [
  costRule('costs', [topic], {
    action: 'Quarantine',
    deadLetter: { topic: deadLetters },
    monitors,
    ...spec,
  }),
  auditPolicy('costs', { topics: [topic], brokerTier: 'Full', reportEvery: { interval: '500ms' } }),
];

let cluster, upstream, proxy, auditor, auditorUrl;

beforeAll(async () => {
  cluster = await startSecuredKafka(await createAuthority(), ['app', ...Object.keys(LEAST)], {
    config: { 'auto.create.topics.enable': false },
  });
  upstream = cluster.bootstrapOf('SASL');
  await createTopics(cluster.bootstrap, [topic, deadLetters]);
  for (const [user, grants] of Object.entries({ app: APPLICATION, ...LEAST })) {
    await allow(cluster, user, grants);
  }

  proxy = await startProxy({
    upstream,
    rules: rules({}),
    args: ownLogin('proxy', 'SCRAM-SHA-256'),
  });
  const listen = `127.0.0.1:${await reservePorts()}`;
  const flags = ['--upstream', upstream, '--rules', proxy.rulesPath, '--listen', listen];
  auditor = new Gatekeeper(['auditor', ...flags, ...ownLogin('auditor', 'OAUTHBEARER')]);
  auditorUrl = `http://${listen}`;
  await auditor.waitForLog(/"msg":"ready"/);
});
afterAll(() => Promise.all([proxy?.kill(), auditor?.kill(), cluster?.stop()]));

test('the proxy quarantines and writes dead letters, and the auditor reaches a verdict', async () => {
  const settings = { bootstrap: proxy.bootstrap, sasl: loginOf('app', 'PLAIN') };
  await using producer = await openProducer('librdkafka', settings);
  await producer.deliver(topic, [good(0), bad(1), good(2)]);
  await using consumer = await openConsumer('librdkafka', {
    ...settings,
    topics: [topic],
    group: 'warehouse',
  });
  expect(await consumer.read(2)).toMatchObject([{ value: good(0) }, { value: good(2) }]);
  await consumer.commit();

  await expect
    .poll(() => storedRecords(cluster.bootstrap, deadLetters))
    .toMatchObject([{ value: bad(1) }]);
  await expect
    .poll(async () => (await fetch(`${auditorUrl}/api/v1/audit/partitions`)).json())
    .toMatchObject({
      partitions: [
        { groups: [{ group: 'warehouse', ranges: [{ begin: 0, end: 3, verdict: 'complete' }] }] },
      ],
    });
});

test('the monitors read the topic, and leave the quarantined record out', async () => {
  await expect
    .poll(async () => {
      const metrics = await scrape(auditorUrl);
      const owners = metrics.select('monitor_failing').map(({ labels }) => labels.owner);
      // Only a series that is not `ok` has a state.
      return { owners, notOk: metrics.select('monitor_state') };
    })
    .toEqual({ owners: ['search'], notOk: [] });
});

test('replay brings a dead letter back', async () => {
  await proxy.setRules(rules({ fields: [{ name: 'cost', type: 'double' }] }));
  const flags = ['--upstream', upstream, '--rules', proxy.rulesPath];
  const { code, stderr } = await runGatekeeper([
    'replay',
    ...flags,
    ...ownLogin('replay', 'SCRAM-SHA-512'),
  ]);
  expect(code, stderr).toBe(0);
  expect((await storedRecords(cluster.bootstrap, topic)).at(-1)).toMatchObject({
    offset: 3,
    value: bad(1),
  });
});

test('release ends the withholding', async () => {
  await proxy.setRules(rules({ action: 'Observe' }));
  const flags = ['--upstream', upstream, '--topic', topic, ...ownLogin('release', 'PLAIN')];
  const { code, stderr } = await runGatekeeper(['release', ...flags]);
  expect(code, stderr).toBe(0);
});

test('neither process complains of a missing right, or logs a secret', () => {
  const [, claims] = loginOf('auditor', 'OAUTHBEARER').password.split('.');
  expect(
    [...proxy.lines, ...auditor.lines].filter((line) =>
      /AUTHORIZATION_FAILED|not authori[sz]ed/i.test(line),
    ),
  ).toEqual([]);
  for (const secret of ['s3cret', claims])
    expect([proxy.lines, auditor.lines].join()).not.toContain(secret);
});

test('a monitored topic that the auditor may not read is behind, and says why', async () => {
  await createTopics(cluster.bootstrap, ['denied']);
  writeRules(proxy.rulesPath, [costRule('denied', ['denied'], { monitors })]);
  const route = 'monitors/series?rule=test/denied&monitor=alive&topic=denied';
  await expect
    .poll(async () => (await fetch(`${auditorUrl}/api/v1/${route}`)).json())
    .toMatchObject({ state: 'behind', summary: expect.stringContaining('lacks the Read ACL') });
});
