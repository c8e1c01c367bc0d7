import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { VIOLATIONS_HEADER } from '@kafka-gatekeeper/stored';
import * as wire from '@kafka-gatekeeper/wire';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  allow,
  createAuthority,
  freshTopic,
  loginOf,
  MAIN_CLIENTS,
  MECHANISMS,
  openConsumer,
  openProducer,
  RegistryRelay,
  sharedRegistry,
  startProxy,
  startSecuredKafka,
  startTappedProxy,
  storedRecords,
  withSchemaId,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { APPLICATION, ownLogin, proxyForTest } from './fixture.ts';

const USERS = ['app', 'stranger', 'gateway'];
const CASES = MAIN_CLIENTS.flatMap((client) =>
  MECHANISMS.map((mechanism) => ({ client, mechanism })),
);

/** The topics that were produced to on a connection after its second login. */
const reauthenticated = new Set();
let cluster, rules, deadLetters, tls, proxy, brief;

function watchLogins() {
  let logins = 0;
  return {
    request({ apiKey }, pass) {
      if (apiKey === wire.SaslHandshake.key) logins++;
      pass();
    },
    response(frame, { apiKey, version }, pass) {
      if (apiKey === wire.Produce.key && logins > 1) {
        reauthenticated.add(wire.decodeResponse(wire.Produce, version, frame).responses[0]?.name);
      }
      pass();
    },
  };
}

beforeAll(async () => {
  const authority = await createAuthority();
  const { certFile, keyFile } = await authority.issue('gateway');
  tls = { caFile: authority.caFile };
  cluster = await startSecuredKafka(authority, USERS);
  deadLetters = await freshTopic(cluster.bootstrap, 'dead-letters');
  await allow(cluster, 'app', APPLICATION);
  // More than it needs, so that a client that inherited its rights would get through.
  await allow(cluster, 'gateway', [{ on: 'TOPIC', name: '*', operations: ['ALL'] }]);

  rules = [
    costRule('marked', ['costs.marked*'], { action: 'Mark' }),
    costRule('guarded', ['costs.guarded*'], {
      action: 'Reject',
      deadLetter: { topic: deadLetters },
    }),
  ];
  const args = ['--log-level', 'debug', ...ownLogin('gateway', 'SCRAM-SHA-512')];
  const bothWays = ['--upstream-tls', '--upstream-ca-file', tls.caFile];
  bothWays.push('--tls-cert-file', certFile, '--tls-key-file', keyFile);
  [proxy, brief] = await Promise.all([
    startProxy({ upstream: cluster.bootstrapOf('SASLTLS'), rules, args: [...args, ...bothWays] }),
    startTappedProxy({ upstream: cluster.bootstrapOf('BRIEF'), rules, args }, watchLogins),
  ]);
});
afterAll(() => Promise.all([proxy?.kill(), brief?.proxy.kill(), cluster?.stop()]));

const as = (user, mechanism) => ({
  bootstrap: proxy.bootstrap,
  tls,
  sasl: loginOf(user, mechanism),
});

describe.concurrent.for(CASES)('$client with $mechanism', ({ client, mechanism }) => {
  test('produces and consumes over TLS, and has its records checked', async ({ expect }) => {
    const topic = await freshTopic(cluster.bootstrap, 'costs.marked');
    await using producer = await openProducer(client, as('app', mechanism));
    await producer.deliver(topic, [good(1), bad(2)]);
    await using consumer = await openConsumer(client, { ...as('app', mechanism), topics: [topic] });
    expect(await consumer.read(2)).toMatchObject([
      { value: good(1), headers: [] },
      { value: bad(2), headers: [[VIOLATIONS_HEADER, expect.stringContaining('payments')]] },
    ]);
  });

  test('logs in again on an open connection, and is still checked', async ({ expect }) => {
    const topic = await freshTopic(cluster.bootstrap, 'costs.marked');
    const settings = { bootstrap: brief.bootstrap, sasl: loginOf('app', mechanism) };
    await using producer = await openProducer(client, { ...settings, mode: 'idempotent' });
    const values: string[] = [];
    await expect
      .poll(async () => {
        values.push(bad(values.length));
        await producer.deliver(topic, values.slice(-1));
        return reauthenticated.has(topic);
      })
      .toBe(true);

    const stored = await storedRecords(cluster.bootstrap, topic);
    expect(stored.map(({ value, headers }) => [value, headers.length])).toEqual(
      values.map((value) => [value, 1]),
    );
  });
});

describe('on the wire', () => {
  /** Sends frames in turn to broker 1's plaintext port, and returns the last answer, if any. */
  async function converse(frames, through = brief.proxy) {
    const socket = connect(through.brokerPort(1), '127.0.0.1').on('error', () => {});
    const closed = once(socket, 'close').then(() => [undefined]);
    let answer;
    for (const frame of frames) {
      socket.write(frame);
      [answer] = await Promise.race([once(socket, 'data'), closed]);
    }
    socket.destroy();
    return answer;
  }

  const request = (api, version, body) =>
    wire.encodeRequest(api, { version, correlationId: 1, clientId: 'raw' }, body);

  function produce(name, value) {
    const records = wire.buildBatch([{ value: Buffer.from(value) }]);
    const topicData = [{ name, partitionData: [{ index: 0, records }] }];
    return request(wire.Produce, 9, { acks: -1, timeoutMs: 30_000, topicData });
  }

  function login(user, version) {
    const authBytes = Buffer.from(`\0${user}\0${loginOf(user, 'PLAIN').password}`);
    const token =
      version === 0
        ? new wire.Writer().int32(authBytes.length).raw(authBytes).finish()
        : request(wire.SaslAuthenticate, 0, { authBytes });
    return [request(wire.SaslHandshake, version, { mechanism: 'PLAIN' }), token];
  }

  const resultOf = (frame) =>
    wire.decodeResponse(wire.Produce, 9, frame).responses[0]!.partitionResponses[0]!;

  test.for([0, 1])('after SaslHandshake v%i, a bad record is caught', async (version) => {
    const topic = await freshTopic(cluster.bootstrap, 'costs.guarded');
    const answer = await converse([...login('app', version), produce(topic, bad(version))]);
    expect(resultOf(answer).errorMessage).toContain('owner "payments"');
    expect(await storedRecords(cluster.bootstrap, topic)).toEqual([]);
  });

  test("a client with no login, or no ACL, gets none of the gateway's rights or rules", async () => {
    const topic = await freshTopic(cluster.bootstrap, 'costs.guarded');
    expect(await converse([produce(topic, good(1))])).toBeUndefined();
    expect(await converse([produce(topic, bad('anonymous'))])).toBeUndefined();

    const toGood = await converse([...login('stranger', 1), produce(topic, good(1))]);
    const toBad = await converse([...login('stranger', 1), produce(topic, bad('stranger'))]);
    expect(resultOf(toBad).errorCode).toBe(wire.ErrorCode.TOPIC_AUTHORIZATION_FAILED);
    expect(toBad).toEqual(toGood);

    // Dead letters are written in order, so any of theirs would come before this one.
    await converse([...login('app', 1), produce(topic, bad('app'))]);
    const letters = async () =>
      (await storedRecords(cluster.bootstrap, deadLetters))
        .filter(({ headers }) => headers.join().includes(topic))
        .map(({ value }) => value);
    await expect.poll(letters).toEqual([bad('app')]);
    expect((await brief.proxy.metrics()).sum('records_total', { topic })).toBe(1);
    expect(await storedRecords(cluster.bootstrap, topic)).toEqual([]);
  });

  test('nor can it make the gateway look up a schema, or hold a request', async () => {
    using registry = await RegistryRelay.start(await sharedRegistry());
    registry.cut();
    const args = [...ownLogin('gateway', 'PLAIN'), '--schema-registry', registry.url];
    args.push('--hold-timeout', '1ms');
    const own = await proxyForTest({ upstream: cluster.bootstrapOf('SASL'), rules, args });
    await own.ready();
    const topic = await freshTopic(cluster.bootstrap, 'costs.guarded');
    const framed = (id) => produce(topic, withSchemaId(id, ''));

    expect(await converse([framed(1)], own)).toBeUndefined();
    const toFramed = await converse([...login('stranger', 1), framed(2)], own);
    expect(resultOf(toFramed).errorCode).toBe(wire.ErrorCode.TOPIC_AUTHORIZATION_FAILED);
    expect(toFramed).toEqual(
      await converse([...login('stranger', 1), produce(topic, good(1))], own),
    );

    expect(await converse([...login('app', 1), framed(3)], own)).toBeUndefined();
    expect(new Set(registry.requests)).toEqual(new Set(['GET /schemas/ids/3']));
    expect((await own.metrics()).sum('holds_total')).toBe(1);
  });
});

describe('a wrong secret', () => {
  test.for(MECHANISMS)('fails a client with %s, and the log says so', async (mechanism) => {
    const sasl = { mechanism, username: 'app', password: 'wrong-s3cret' };
    await expect(openProducer('franz-go', { ...as('app', mechanism), sasl })).rejects.toThrow();
    const entry = await proxy.waitForLog(new RegExp(`${mechanism}.*refused a client's login`));
    expect(entry.cause).toMatch(/invalid/i);
  });

  test.for(MECHANISMS)(
    'keeps the proxy unready with %s, until its file is mended',
    async (mechanism) => {
      const args = ownLogin('gateway', mechanism, 'wrong-s3cret');
      const own = await proxyForTest({ upstream: cluster.bootstrapOf('SASL'), rules, args });
      const entry = await own.waitForLog(/cannot ask the cluster/);
      expect(entry.cause).toMatch(/invalid/i);
      expect((await fetch(`${own.adminUrl}/readyz`)).status).toBe(503);

      writeFileSync(args.at(-1)!, loginOf('gateway', mechanism).password);
      await own.ready();
      expect(own.lines.join()).not.toContain('s3cret');
    },
  );
});

test('with an address template, the proxy needs no login of its own', async () => {
  const upstream = cluster.bootstrapOf('SASL');
  const args = ['--broker-address-template', upstream.replace(/1:/, '{id}:')];
  const own = await (await proxyForTest({ upstream, rules, args })).ready();
  const topic = await freshTopic(cluster.bootstrap, 'costs.marked');
  const settings = { bootstrap: own.bootstrap, sasl: loginOf('app', 'SCRAM-SHA-256') };
  await using producer = await openProducer('java', settings);
  expect(await producer.deliver(topic, [good(1)])).toEqual([0]);
});

test('after all of the above, no secret is in a log, metric, status or command line', async () => {
  for (const each of [proxy, brief.proxy]) {
    const exposed = [
      ...each.lines,
      (await each.metrics()).text,
      JSON.stringify(await each.status()),
      readFileSync(`/proc/${each.process.pid}/cmdline`, 'utf8'),
    ].join('\n');
    const [, claims] = loginOf('app', 'OAUTHBEARER').password.split('.');
    for (const secret of ['s3cret', claims, 'PRIVATE KEY']) expect(exposed).not.toContain(secret);
  }
});
