import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { connect } from 'node:tls';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  allow,
  createAuthority,
  freshTopic,
  isPortFree,
  loginOf,
  MAIN_CLIENTS,
  openConsumer,
  openProducer,
  startProxy,
  startSecuredKafka,
  storedRecords,
  wireClient,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { APPLICATION, ownLogin, proxyForTest } from './fixture.ts';

const rules = [costRule('costs', ['costs*'], { action: 'Quarantine' })];
let authority, caFile, cluster, mutual, sni;

const pair = (flag, { certFile, keyFile }) => [
  `--${flag}-cert-file`,
  certFile,
  `--${flag}-key-file`,
  keyFile,
];
const trusting = (file) => ['--upstream-tls', '--upstream-ca-file', file];
const showing = ({ certFile, keyFile }) => ({ caFile, certFile, keyFile });

/** In front of the listener that takes a client certificate for a user. */
async function mutualOptions(...args) {
  const own = pair('own', await authority.issue('gateway'));
  return {
    upstream: cluster.bootstrapOf('MTLS'),
    rules,
    args: [...trusting(caFile), ...own, ...args],
  };
}

beforeAll(async () => {
  authority = await createAuthority();
  caFile = authority.caFile;
  cluster = await startSecuredKafka(authority, ['app', 'gateway'], { brokers: 2 });
  for (const user of ['app', 'relay']) await allow(cluster, user, APPLICATION);
  await allow(cluster, 'gateway', [
    ...APPLICATION,
    { on: 'TOPIC', name: 'costs*', operations: ['DESCRIBE_CONFIGS'] },
    { on: 'TOPIC', name: 'kafka-gatekeeper.*', operations: ['CREATE', 'READ', 'WRITE'] },
  ]);

  const served = pair(
    'tls',
    await authority.issue('proxy', { hosts: ['127.0.0.1', '*.kafka.test'] }),
  );
  const relay = pair('relay', await authority.issue('relay'));
  const sasl = [...trusting(caFile), ...ownLogin('gateway', 'PLAIN')];
  [mutual, sni] = await Promise.all([
    mutualOptions(...served, ...relay, '--tls-client-ca-file', caFile).then(startProxy),
    startProxy({
      upstream: cluster.bootstrapOf('SASLTLS'),
      rules,
      args: [...served, ...sasl, '--sni-domain', 'kafka.test'],
    }),
  ]);
});
afterAll(() => Promise.all([mutual?.kill(), sni?.kill(), cluster?.stop()]));

/** Sends a bad and a good record to each of the two brokers, and returns what a consumer gets. */
async function roundTrip(client, settings) {
  const topic = await freshTopic(cluster.bootstrap, 'costs', { replicas: [[1], [2]] });
  await using producer = await openProducer(client, settings);
  for (const partition of [0, 1]) {
    await producer.deliver(
      topic,
      [bad, good].map((make) => ({ partition, value: make(partition) })),
    );
  }
  await using consumer = await openConsumer(client, { ...settings, topics: [topic] });
  return new Set((await consumer.read(2)).map(({ value }) => value));
}

test.concurrent.for(MAIN_CLIENTS)(
  '%s works with mutual TLS on both sides',
  async (client, { expect }) => {
    const tls = showing(await authority.issue('anyone'));
    expect(await roundTrip(client, { bootstrap: mutual.bootstrap, tls })).toEqual(
      new Set([good(0), good(1)]),
    );
  },
);

// librdkafka is left out only because its driver cannot resolve made-up names.
test.concurrent.for(['java', 'kafkajs', 'franz-go'])(
  '%s reaches every broker on one port, by SNI',
  async (client, { expect }) => {
    const bootstrap = `bootstrap.kafka.test:${sni.port}`;
    const settings = { bootstrap, tls: { caFile }, sasl: loginOf('app', 'SCRAM-SHA-256') };
    expect(await roundTrip(client, settings)).toEqual(new Set([good(0), good(1)]));
    expect(await isPortFree(sni.brokerPort(1))).toBe(true);
  },
);

test("the gateway's own certificate is never shown for a client", async () => {
  const proxy = await (await proxyForTest(await mutualOptions())).ready();
  using client = wireClient(proxy.bootstrap);
  await expect(client.metadata([])).rejects.toThrow();
  expect(await proxy.waitForLog(/"level":"warn".*certificate/i)).toBeDefined();
});

describe('a client is turned away, and the log names the cause, for', () => {
  /** Resolves when the proxy has closed the connection. */
  async function knock({ port }, options) {
    const socket = connect({ host: '127.0.0.1', port, ca: authority.cert, ...options });
    await new Promise((resolve) =>
      socket
        .on('error', () => {})
        .on('close', resolve)
        .resume(),
    );
  }

  test('no certificate', async () => {
    await knock(mutual, {});
    await mutual.waitForLog(/the client sent no certificate/);
  });

  test('an untrusted certificate', async () => {
    await knock(mutual, await (await createAuthority('Other CA')).issue('app'));
    await mutual.waitForLog(/not accepted: UNABLE_TO_VERIFY/);
  });

  test('an expired certificate', async () => {
    await knock(mutual, await authority.issue('app', { days: -1 }));
    await mutual.waitForLog(/not accepted: CERT_HAS_EXPIRED/);
  });

  test("not trusting the gateway's certificate", async () => {
    const tls = { caFile: (await createAuthority('Other CA')).caFile };
    await expect(openProducer('franz-go', { bootstrap: sni.bootstrap, tls })).rejects.toThrow(
      'x509',
    );
    await sni.waitForLog(/trust the gateway's certificate/);
  });

  test('an unknown server name', async () => {
    await knock(sni, { servername: 'orders.kafka.test' });
    await sni.waitForLog(/orders\.kafka\.test.*refused a connection/);
  });

  test('plaintext on a TLS port', async () => {
    using client = wireClient(mutual.bootstrap);
    await expect(client.metadata([])).rejects.toThrow();
    await mutual.waitForLog(/plaintext to a TLS port/);
  });
});

test("a load balancer's bare TCP check of a TLS port is not an error", async () => {
  const args = pair('tls', await authority.issue('proxy'));
  const proxy = await (await proxyForTest({ upstream: cluster.bootstrap, rules, args })).ready();
  await once(createConnection(proxy.port, '127.0.0.1').end().resume(), 'close');
  expect((await proxy.metrics()).sum('connection_errors_total')).toBe(0);
  expect(proxy.logs().filter(({ level }) => level !== 'info')).toEqual([]);
});

describe('a broker is not trusted, and the log names the cause, for', () => {
  async function cause(upstream, trusted) {
    const args = [...trusting(trusted), ...ownLogin('gateway', 'PLAIN')];
    const proxy = await proxyForTest({ upstream, rules, args });
    return (await proxy.waitForLog(/cannot ask the cluster/)).cause;
  }

  test('another authority', async () => {
    const other = await createAuthority('Other CA');
    expect(await cause(cluster.bootstrapOf('SASLTLS'), other.caFile)).toMatch(
      /verify.*certificate/,
    );
  });

  test('another host name', async () => {
    const upstream = cluster.broker(1).address('SASLTLS').replace('127.0.0.1', 'localhost');
    expect(await cause(upstream, caFile)).toMatch(/does not match certificate/);
  });
});

test('certificates rotate under a producer, and a broken one leaves the old in service', async () => {
  const first = await authority.issue('proxy');
  const options = { upstream: cluster.bootstrap, rules, args: pair('tls', first) };
  const proxy = await (await proxyForTest(options)).ready();
  const topic = await freshTopic(cluster.bootstrap, 'costs');
  await using producer = await openProducer('librdkafka', {
    bootstrap: proxy.bootstrap,
    tls: { caFile },
  });

  const values: string[] = [];
  async function servedSerial() {
    values.push(good(values.length));
    await producer.deliver(topic, values.slice(-1));
    const socket = connect({ host: '127.0.0.1', port: proxy.port, ca: authority.cert });
    await once(socket, 'secureConnect');
    const { serialNumber } = socket.getPeerCertificate();
    socket.end();
    return serialNumber;
  }
  function install({ cert, key }) {
    writeFileSync(first.certFile, cert);
    writeFileSync(first.keyFile, key);
  }

  const [second, expired] = [
    await authority.issue('proxy'),
    await authority.issue('proxy', { days: -1 }),
  ];
  const broken = [
    { files: { ...second, cert: second.cert.slice(0, 200) }, cause: /holds no PEM certificate/ },
    { files: { ...second, key: first.key }, cause: /is not a key for/ },
    { files: expired, cause: /expired on/ },
  ];
  for (const { files, cause } of broken) {
    install(files);
    await proxy.waitForLog(cause);
    expect(await servedSerial()).toBe(first.serialNumber);
  }
  install(second);
  await expect.poll(servedSerial).toBe(second.serialNumber);
  await servedSerial();

  expect((await storedRecords(cluster.bootstrap, topic)).map(({ value }) => value)).toEqual(values);
  expect(proxy.lines.join()).not.toContain(first.key.split('\n')[1]);
});
