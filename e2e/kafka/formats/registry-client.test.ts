import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { SchemaRegistry } from '@kafka-gatekeeper/serde';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createAuthority, RegistryRelay, sharedRegistry } from '../../src/index.ts';

let real;
beforeAll(async () => {
  real = await sharedRegistry();
});

/** The registry is shared, and gives equal schemas one id. */
const unique = (name) => `${name}_${randomUUID().slice(0, 8)}`;
const record = (name = unique('R'), fields = []) => ({
  type: 'AVRO',
  schema: { type: 'record', name, fields },
});

function connect(url, settings = {}) {
  const client = new SchemaRegistry({ urls: [url].flat(), ...settings });
  onTestFinished(() => client.close());
  return client;
}

/** Loops as the product's callers do, since a busy machine can make one step run out of time. */
async function lookUp(client, id, subject, asker = 'test') {
  const reason = async () => {
    await client.prepare([{ id, subject }], asker)?.();
    return (subject ? client.isVersionOf(id, subject) : client.schema(id)).reason;
  };
  await expect.poll(reason).not.toBe('unchecked');
  return client.schema(id);
}

test('an Avro schema comes with its references, through subjects with slashes', async () => {
  const [currency, money] = [unique('Currency'), unique('Money')];
  const { id } = await real.register(unique('costs'), {
    ...record(unique('Cost'), [{ name: 'price', type: money }]),
    references: {
      [`shared/types/${money}`]: {
        ...record(money, [{ name: 'currency', type: currency }]),
        references: { [`a b/%/${currency}`]: record(currency, [{ name: 'code', type: 'string' }]) },
      },
    },
  });
  const { fields } = (await lookUp(connect(real.url), id)).recordType().shape();
  expect(fields.get('price').fields.get('currency').fields.get('code').types).toEqual(['string']);
});

test('a Protobuf schema comes with its imports, by id and as the latest', async () => {
  const [subject, file] = [unique('team/costs'), `${unique('common/money')}.proto`];
  const money = {
    type: 'PROTOBUF',
    schema: 'syntax = "proto3"; message Money { int64 cents = 1; }',
  };
  const { id } = await real.register(subject, {
    type: 'PROTOBUF',
    schema: `syntax = "proto3"; import "${file}"; message Cost { Money price = 1; }`,
    references: { [file]: money },
  });
  const client = connect(real.url);
  for (const schema of [await lookUp(client, id), await client.latest(subject)]) {
    expect(schema.recordType().shape().fields.get('price').fields.has('cents')).toBe(true);
  }
});

test("the latest schema is a subject's newest, and an unknown subject has none", async () => {
  const subject = unique('orders');
  const $schema = 'http://json-schema.org/draft-07/schema#';
  for (const title of ['older', 'newer']) {
    await real.register(subject, { type: 'JSON', schema: { $schema, title: unique(title) } });
  }
  const client = connect(real.url);
  expect((await client.latest(subject)).source).toMatchObject({
    format: 'JSON Schema',
    text: expect.stringContaining('newer'),
  });
  expect(await client.latest(unique('none'))).toBeUndefined();
});

test('an id is a version only of its subjects, and of one that it joins later', async () => {
  const [schema, first, later] = [record(), unique('a/first'), unique('later')];
  const { id } = await real.register(first, schema);
  const client = connect(real.url);
  await lookUp(client, id, first);
  await lookUp(client, id, later);
  expect([client.isVersionOf(id, first), client.isVersionOf(id, later)]).toEqual([true, false]);
  await real.register(later, schema);
  await lookUp(client, id, later, 'another');
  expect(client.isVersionOf(id, later)).toBe(true);
});

test('10,000 records with one unknown id cost two requests, and are final', async () => {
  using relay = await RegistryRelay.start(real);
  const client = connect(relay.url);
  await lookUp(client, 7_000_000);
  for (let count = 1; count < 10_000; count++)
    await client.prepare([{ id: 7_000_000 }], 'test')?.();
  expect(client.schema(7_000_000)).toMatchObject({
    reason: 'schema',
    cause: 'the schema registry has no schema 7000000',
  });
  expect(relay.requests).toHaveLength(2);
});

test('an id that is registered after it was called unknown is found', async () => {
  // Other tests register schemas meanwhile, so the late id is only known to be one of the next.
  const { id: last } = await real.register(unique('last'), record());
  const client = connect(real.url);
  const next = Array.from({ length: 40 }, (_, at) => last + 1 + at);
  await Promise.all(next.map((id) => lookUp(client, id, undefined, `asker of ${id}`)));
  const { id } = await real.register(unique('late'), record());
  expect(client.schema(id).reason).toBe('schema');
  expect((await lookUp(client, id, undefined, 'another')).source.format).toBe('Avro');
});

test('a GUID is unknown to a registry that has none, but a wrong path proves nothing', async () => {
  const guid = randomUUID();
  expect((await lookUp(connect(real.url), guid)).reason).toBe('schema');
  for (const url of [new URL(real.url).origin, `${real.url}/wrong`]) {
    const client = connect(url);
    await client.prepare([{ id: 1 }, { id: guid }], 'test')();
    for (const id of [1, guid]) {
      await expect.poll(() => client.schema(id).cause).toContain('whose path must lead');
      expect(client.schema(id).reason).toBe('unchecked');
    }
  }
});

describe('behind TLS that wants a client certificate', () => {
  async function start(serverOptions) {
    const authority = await createAuthority();
    const { cert, key } = await authority.issue('registry', serverOptions);
    const names = [];
    const options = { cert, key, ca: authority.cert, requestCert: true };
    const server = createServer(options, ({ url, socket }, response) => {
      names.push(socket.getPeerCertificate().subject.CN);
      const forward = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      request(new URL(url, real.url), forward).end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const url = `https://127.0.0.1:${server.address().port}${new URL(real.url).pathname}`;
    const { certFile, keyFile } = await authority.issue('first');
    return { url, names, authority, files: { caFile: authority.caFile, certFile, keyFile } };
  }

  test('a rotated certificate is used for the next request', async () => {
    const { url, names, authority, files } = await start();
    const client = connect(url, files);
    await client.latest(unique('none'));
    const second = await authority.issue('second');
    for (const file of ['certFile', 'keyFile']) copyFileSync(second[file], files[file]);
    await client.latest(unique('none'));
    expect(names).toEqual(['first', 'second']);
  });

  test.each([
    ['no authority', {}, () => ({ caFile: undefined }), '--schema-registry-ca-file'],
    ['no certificate', {}, () => ({ certFile: undefined, keyFile: undefined }), '-cert-file'],
    ['a broken key', {}, ({ caFile }) => ({ keyFile: caFile }), '-key-file'],
    ['another host', { hosts: ['other.example'] }, () => ({}), 'is for another host'],
    ['an expired server', { days: -1 }, () => ({}), 'not valid at this time'],
  ])('%s is explained', async (_, serverOptions, change, advice) => {
    const { url, names, files } = await start(serverOptions);
    await expect(connect(url, { ...files, ...change(files) }).latest('a')).rejects.toThrow(advice);
    expect(names).toEqual([]);
  });

  test('https:// to a plain port is explained', async () => {
    const client = connect(real.url.replace('http:', 'https:'));
    await expect(client.latest('a')).rejects.toThrow('https:// or http://');
  });
});
