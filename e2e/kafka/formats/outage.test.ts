/** The evidence for "When the schema registry is down" in docs/concepts/enforcement.md. */
import { isUtf8 } from 'node:buffer';
import { connect as connectTls } from 'node:tls';
import { beforeAll, describe, test } from 'vitest';
import {
  createAuthority,
  freshTopic,
  gatekeeperRule,
  openProducer,
  RegistryRelay,
  sharedBootstrap,
  sharedRegistry,
  startProxy,
  storedRecords,
  uniqueName,
  waitFor,
  withSchemaId,
} from '../../src/index.ts';
import { batchOf, produceFrame, RawClient } from '../proxy/raw-client.ts';

const upstream = sharedBootstrap();
let registry, knownId, newId;

/** The clients' drivers send only text, so each byte of the schema's id must be valid UTF-8. */
async function registerSchema(): Promise<number> {
  for (;;) {
    const fields = [{ name: 'note', type: 'string' }];
    const schema = { type: 'record', name: 'Row', doc: uniqueName('row'), fields };
    const { id } = await registry.register(schema.doc, { type: 'AVRO', schema });
    if (isUtf8(withSchemaId(id, ''))) return id;
  }
}

beforeAll(async () => {
  registry = await sharedRegistry();
  knownId = await registerSchema();
  newId = await registerSchema();
});

const avro = (id, note) => withSchemaId(id, String.fromCharCode(2 * note.length) + note).toString();
const known = (note) => avro(knownId, note);
const fresh = (note) => avro(newId, note);

/** A proxy that has fetched one of the two schemas. The test then takes its registry away. */
async function scene({ onTestFinished }, action, args: string[] = [], ca?: string) {
  const relay = await RegistryRelay.start(registry);
  const options = { replicas: [[2]] };
  const topic = await freshTopic(upstream, 'outage', options);
  const otherTopic = await freshTopic(upstream, 'outage', options);
  const fields = [{ name: 'note', type: 'string', rule: 'note != "bad"' }];
  const proxy = await startProxy({
    upstream,
    rules: [gatekeeperRule('notes', { topics: [topic, otherTopic], action, fields })],
    args: ['--schema-registry', relay.url, ...args],
  });
  onTestFinished(() => proxy.kill().then(() => relay.close()));
  const port = proxy.brokerPort(2);
  const connect = async () =>
    ca ? new RawClient(connectTls({ host: '127.0.0.1', port, ca })) : RawClient.connect(port);
  const metric = async (name, labels?) => (await proxy.metrics()).sum(name, labels);
  const other = await connect();
  await other.produce(otherTopic, batchOf([known('first')]));
  return {
    relay,
    proxy,
    topic,
    connect,
    metric,
    /** Sends a record with the known schema on another connection. */
    sendBeside: () => other.produce(otherTopic, batchOf([known('beside')])),
    stored: async () => (await storedRecords(upstream, topic)).map(({ value }) => value),
    reach: (count, name, labels?) =>
      waitFor(`${count} of ${name}`, async () => (await metric(name, labels)) >= count),
  };
}

describe.concurrent('under an enforcing rule', () => {
  test.for([
    { client: 'java', mode: 'plain', action: 'Reject' },
    { client: 'java', mode: 'idempotent', action: 'Mark' },
    { client: 'java', mode: 'transactional', action: 'Reject' },
    { client: 'librdkafka', mode: 'plain', action: 'Reject' },
    { client: 'librdkafka', mode: 'idempotent', action: 'Quarantine' },
    { client: 'kafkajs', mode: 'plain', action: 'Reject' },
    { client: 'kafkajs', mode: 'idempotent', action: 'Mark' },
  ] as const)('$client, $mode: retries, and each record is stored once', async (given, context) => {
    const { client, mode, action } = given;
    const { expect } = context;
    const it = await scene(context, action, ['--hold-timeout', '1s']);
    const { bootstrap } = it.proxy;
    await using producer = await openProducer(client, { bootstrap, mode, batchBytes: 400 });
    if (mode === 'transactional') await producer.begin();
    await producer.deliver(it.topic, [known('first')]);

    it.relay.cut();
    const values = Array.from({ length: 40 }, (_, index) =>
      (index >= 15 && index < 25 ? fresh : known)(`${index}`.padStart(40, '.')),
    );
    const delivered = producer.deliver(it.topic, values);
    await it.reach(1, 'holds_total', { result: 'closed' });
    await it.reach(1, 'held_connections');
    expect(await it.sendBeside()).toMatchObject({ errorCode: 0, baseOffset: 1n });
    expect(await it.metric('records_total', { topic: it.topic })).toBeLessThan(1 + 40 - 9);
    it.relay.restore();
    const offsets = await delivered;
    if (mode === 'transactional') await producer.commit();

    const stored = await it.stored();
    expect(stored).toHaveLength(1 + values.length);
    expect(offsets.map((offset) => stored[offset])).toEqual(values);
    // Without idempotence a client may resend its batches in any order. kafkajs orders no two sends.
    if (mode !== 'plain' && client !== 'kafkajs') expect(stored.slice(1)).toEqual(values);
    expect(await it.metric('records_total', { topic: it.topic, result: 'valid' })).toBe(41);
    expect(await it.metric('uninspected_batches_total')).toBe(0);
    expect(await it.metric('refused_batches_total')).toBe(0);
  });

  test.for([
    { client: 'java', setting: 'retries' },
    { client: 'java', setting: 'acks' },
    { client: 'librdkafka', setting: 'retries' },
    { client: 'librdkafka', setting: 'acks' },
  ] as const)(
    '$client, busy, with TLS and $setting=0: a short outage loses nothing',
    async (given, context) => {
      const { expect } = context;
      const authority = await createAuthority();
      const { certFile, keyFile } = await authority.issue('gateway');
      const args = ['--tls-cert-file', certFile, '--tls-key-file', keyFile];
      const it = await scene(context, 'Reject', args, authority.cert);
      const properties = { [given.setting]: '0' };
      const settings = {
        bootstrap: it.proxy.bootstrap,
        tls: { caFile: authority.caFile },
        properties,
      };
      await using producer = await openProducer(given.client, settings);

      it.relay.cut();
      const values = Array.from({ length: 6000 }, (_, index) =>
        fresh(`${index}`.padStart(60, '.')),
      );
      const sent = producer.send(it.topic, values);
      await it.reach(1, 'held_connections');
      it.relay.restore();
      expect((await sent).filter(({ error }) => error)).toEqual([]);
      await it.reach(values.length, 'records_total', { topic: it.topic });
      await expect.poll(it.stored).toEqual(values);
      expect(await it.metric('holds_total', { result: 'closed' })).toBe(0);
    },
  );

  test('a request goes on without a retry, unless its client has given up', async (context) => {
    const { expect } = context;
    const it = await scene(context, 'Reject', ['--hold-timeout', '2m']);
    using impatient = await it.connect();
    using patient = await it.connect();
    it.relay.hang();
    const frames = [known('1'), fresh('2'), known('3')].map((value) =>
      produceFrame(it.topic, batchOf([value])),
    );
    await impatient.send(...frames);
    expect(await impatient.acknowledgement()).toMatchObject({ baseOffset: 0n });
    await it.reach(1, 'held_connections');
    impatient.socket.destroy();
    await it.reach(1, 'holds_total', { result: 'abandoned' });

    await patient.send(...frames.slice(1));
    await it.reach(1, 'held_connections');
    // A registry that hangs counts as down only once a request to it has timed out.
    await expect.poll(() => it.metric('schema_registry_reachable')).toBe(0);
    it.relay.restore();
    expect(await patient.acknowledgement()).toMatchObject({ baseOffset: 1n });
    expect(await patient.acknowledgement()).toMatchObject({ baseOffset: 2n });
    expect(await it.stored()).toEqual([known('1'), fresh('2'), known('3')]);
    expect(await it.metric('schema_registry_reachable')).toBe(1);
    expect(await it.metric('cached_schemas')).toBe(2);
  });

  test('with acks=0, SIGTERM loses only what cannot be checked, and says so', async (context) => {
    const { expect } = context;
    const it = await scene(context, 'Mark', ['--hold-timeout', '1ms', '--drain-timeout', '6s']);
    using client = await it.connect();
    it.relay.cut();
    const batches = [[known('1')], [fresh('2'), fresh('3')], [known('4')]];
    await client.send(...batches.map((each) => produceFrame(it.topic, batchOf(each), { acks: 0 })));
    await it.reach(1, 'held_connections');
    const stopped = it.proxy.stop();
    expect(await client.next()).toBeUndefined();
    expect(await stopped).toBe(0);
    await expect.poll(it.stored).toEqual([known('1'), known('4')]);
    expect(await it.proxy.waitForLog(/dropped records/)).toMatchObject({
      level: 'error',
      topic: it.topic,
      records: 2,
    });
  });
});

test.concurrent('under Observe, a new schema passes as uninspected, and known ones are checked', async (context) => {
  const { expect } = context;
  const it = await scene(context, 'Observe');
  it.relay.cut();
  const values = [fresh('1'), known('bad'), fresh('bad'), known('2')];
  for (const client of ['java', 'librdkafka', 'kafkajs'] as const) {
    await using producer = await openProducer(client, { bootstrap: it.proxy.bootstrap });
    await producer.deliver(it.topic, values);
  }
  expect(await it.stored()).toEqual([...values, ...values, ...values]);
  const { topic } = it;
  const during = await it.proxy.metrics();
  expect(during.sumBy('result', 'records_total', { topic })).toEqual({ valid: 3, invalid: 3 });
  expect(during.sum('uninspected_records_total', { topic })).toBe(6);
  expect(during.sum('uninspected_batches_total', { reason: 'schema_unavailable' })).toBeGreaterThan(
    2,
  );
  expect(during.sum('schema_registry_requests_total', { result: 'unreachable' })).toBeGreaterThan(
    0,
  );
  expect(during.sum('holds_total')).toBe(0);

  it.relay.restore();
  using client = await it.connect();
  await waitFor('a verdict under the new schema', async () => {
    await client.produce(topic, batchOf([fresh('bad')]));
    return (await it.metric('records_total', { topic, result: 'invalid' })) > 3;
  });
});
