import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SchemaError } from '../../src/index.ts';
import { avro, connect, json, pass, prepare, range, schemasFor } from './fake-registry.ts';
import { startFake, stateOf, status, useTestClock } from './fake-registry.ts';

useTestClock();

const GUID = '5e3d0c1a-0000-4000-8000-00000000abcd';
const JSON_TYPE = { 'content-type': 'application/json' };
const reference = (subject, version = 1) => ({ name: subject, subject, version });
const referring = (name, ...subjects) => ({
  ...avro(name),
  references: subjects.map((subject) => reference(subject)),
});
const version = (subject) => `/subjects/${encodeURIComponent(subject)}/versions/1?deleted=true`;

async function lookUp(routes, query = { id: 1 }) {
  const fake = await startFake(routes);
  const registry = connect(fake);
  await prepare(registry, [query]);
  return { fake, registry, schema: registry.schema(query.id) };
}

test.each([
  ["an ingress's 404", status(404, '<h1>secret</h1>'), 'whose path must lead'],
  ["a 404 of the registry's router", json(404, { error_code: 404 }), 'whose path must lead'],
  ['a 401', json(401, { message: 'secret' }), '--schema-registry-username-file'],
  ['a 403', json(403, { error_code: 40301 }), 'read the subject'],
  ['a 429', status(429), 'rate limit'],
  ['a 500 with the code of an unknown schema', json(500, { error_code: 40403 }), 'HTTP 500'],
  ['a login page', status(200, '<html>secret'), "not one of Confluent's API"],
  ['other JSON', json(200, { schema: 1 }), "not one of Confluent's API"],
  ['an endless page', status(200, Buffer.alloc(9 << 20)), "not one of Confluent's API"],
  ['what is not HTTP', (response) => response.socket.end('secret\r\n'), 'https:// or http://'],
  [
    'half an answer',
    (response) => response.writeHead(200, JSON_TYPE).write('{', () => response.destroy()),
    'ECONNRESET',
  ],
])('%s leaves a record unchecked, and says what to fix', async (_, answer, advice) => {
  const { fake, schema } = await lookUp({ '/schemas/ids/1': answer });
  expect(schema).toMatchObject({ reason: 'unchecked', cause: expect.stringContaining(advice) });
  expect(schema.cause).not.toMatch(/secret|127\.0/);
  await expect(connect(fake).latest('any')).resolves.toBeUndefined();
  fake.fault = answer;
  await expect(connect(fake).latest('any')).rejects.toThrow(advice);
});

test('a redirect is not followed', async () => {
  const other = await startFake(schemasFor([1]));
  const location = `${other.url}/schemas/ids/1`;
  const { schema } = await lookUp({ '/schemas/ids/1': status(307, '', { location }) });
  expect(schema.cause).toContain('redirects are not followed');
  expect(other.requests).toEqual([]);
});

const chain = (count, text = (at) => referring(`R${at}`, `s${at + 1}`)) =>
  Object.fromEntries(range(count).map((at) => [version(`s${at}`), text(at)]));
const padded = (bytes) => ({ schema: `"string"${' '.repeat(bytes)}` });

test.each([
  ['does not parse', { schema: '{"type":"nothing"}' }, {}, 'nothing'],
  ['is of another type', { schema: '', schemaType: 'XML' }, {}, 'not Avro, Protobuf or JSON'],
  ['is too large', padded(1 << 20), {}, 'limit of 1048576 bytes'],
  ['is too large to read', padded(9 << 20), {}, 'limit of 1048576 bytes'],
  ['is too large in all', referring('R', 's1', 's2'), chain(2, () => padded(6e5)), 'limit of'],
  ['nests too deep', referring('R', 's1'), chain(40), 'more than 32 deep'],
  [
    'refers to too many',
    referring('R', ...range(201).map((at) => `s${at}`)),
    chain(201, (at) => avro(`R${at}`)),
    'more than 200 schemas',
  ],
])('a schema that %s is final, and says why', async (_, root, others, cause) => {
  const routes = { '/schemas/ids/1': root, '/subjects/s/versions/latest': root, ...others };
  const { registry, schema } = await lookUp(routes);
  expect(schema).toMatchObject({ reason: 'schema', cause: expect.stringContaining(cause) });
  expect(registry.prepare([{ id: 1, subject: 's' }], 'new')).toBeUndefined();
  await expect(registry.latest('s')).rejects.toThrow(SchemaError);
});

describe('references', () => {
  test('come after those that they need, once each, even in a cycle', async () => {
    const { fake, schema } = await lookUp({
      '/schemas/ids/1': referring('R', 'a', 'b'),
      [version('a')]: referring('A', 'c'),
      [version('b')]: referring('B', 'c'),
      [version('c')]: referring('C', 'a'),
    });
    expect(schema.source.references.map(({ name }) => name)).toEqual(['c', 'a', 'b']);
    expect(fake.requests).toHaveLength(4);
  });

  test("are in their parent's context, and version -1 is the latest", async () => {
    const references = [reference('a'), reference(':.other:b', -1)];
    const { schema } = await lookUp({
      '/schemas/ids/1': { ...avro('R'), subject: ':.eu:root', references },
      [version(':.eu:a')]: avro('A'),
      '/subjects/%3A.other%3Ab/versions/latest?deleted=true': avro('B'),
    });
    expect(schema.source.references).toHaveLength(2);
  });

  test('that are missing make a miss, which is asked for again', async () => {
    const { fake, registry, schema } = await lookUp({ '/schemas/ids/1': referring('R', 'a') });
    expect([schema.reason, schema.cause]).toEqual([
      'schema',
      expect.stringContaining('version 1 of a'),
    ]);
    fake.routes[version('a')] = avro('A');
    await prepare(registry, [1], 'b');
    expect(stateOf(registry, 1)).toBe('known');
  });

  test('that fail leave the record unchecked', async () => {
    const routes = { '/schemas/ids/1': referring('R', 'a'), [version('a')]: status(403) };
    expect((await lookUp(routes)).schema.reason).toBe('unchecked');
  });
});

describe('subjects', () => {
  const VERSIONS = '/schemas/ids/1/versions?deleted=true';
  const listing = (...subjects) => subjects.map((subject) => ({ subject, version: 1 }));
  const page = (first) => listing(...range(10, first).map((at) => `s${at}`));

  async function isVersionOf(subject, routes, id = 1) {
    const { fake, registry } = await lookUp({ ...schemasFor([1]), ...routes }, { id, subject });
    return [registry.isVersionOf(id, subject), fake.requests.length];
  }

  test.each([
    ['costs', ':.eu:costs', true],
    [':.eu:costs', ':.eu:costs', true],
    [':.:costs', 'costs', true],
    [':.eu:costs', 'costs', false],
    [':.eu:costs', ':.us:costs', false],
  ])('%s is %s: %s', async (wanted, listed, expected) => {
    expect((await isVersionOf(wanted, { [VERSIONS]: listing(listed) }))[0]).toBe(expected);
  });

  test('are read page by page, unless the registry ignores the offset', async () => {
    const paged = { [VERSIONS]: page(1), [`${VERSIONS}&offset=10`]: page(11) };
    expect(await isVersionOf('s15', paged)).toEqual([true, 3]);
    const unpaged = { [VERSIONS]: page(1), [`${VERSIONS}&offset=10`]: page(1) };
    expect(await isVersionOf('s15', unpaged)).toEqual([false, 5]);
  });

  test('of a GUID are those of its ids', async () => {
    const routes = {
      [`/schemas/guids/${GUID}`]: avro('G'),
      [`/schemas/guids/${GUID}/ids`]: [
        { context: '.', id: 4 },
        { context: '.eu', id: 1 },
      ],
      '/schemas/ids/4/versions?deleted=true&subject=%3A.%3A': listing('other'),
      [`${VERSIONS}&subject=%3A.eu%3A`]: listing(':.eu:costs'),
    };
    expect((await isVersionOf('costs', routes, GUID))[0]).toBe(true);
    expect((await isVersionOf('orders', routes, GUID))[0]).toBe(false);
  });
});

describe('credentials', () => {
  function secrets(texts) {
    const directory = mkdtempSync(join(tmpdir(), 'registry-'));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    const files = Object.entries(texts).map(([name, text]) => {
      writeFileSync(join(directory, name), text);
      return [`${name}File`, join(directory, name)];
    });
    return Object.fromEntries(files);
  }

  test.each([
    [{ username: '\uFEFFkey\r\n' }, 'password', (text) => `Basic ${btoa(`key:${text}`)}`],
    [{}, 'token', (text) => `Bearer ${text}`],
  ])('%j and a %s are read again when they rotate', async (others, name, header) => {
    const fake = await startFake(schemasFor([1, 2]));
    const files = secrets({ ...others, [name]: 'o/l:d%41\n' });
    const registry = connect(fake, files);
    await prepare(registry, [1]);
    writeFileSync(files[`${name}File`], 'new');
    await prepare(registry, [2]);
    const sent = fake.headers.map(({ authorization }) => authorization);
    expect(sent).toEqual([header('o/l:d%41'), header('new')]);
  });

  test.each([
    ['', 'is empty'],
    ['secret\nsecret', 'must hold one token, on one line'],
    [undefined, 'cannot be read (ENOENT)'],
  ])('a token file of %j is named by its flag, and can be mended', async (text, problem) => {
    const { tokenFile } = secrets({ token: text ?? '' });
    if (text === undefined) rmSync(tokenFile);
    const registry = connect(await startFake(schemasFor([1])), { tokenFile });
    await prepare(registry, [1]);
    expect(registry.schema(1).cause).toBe(`the file of --schema-registry-token-file ${problem}`);
    writeFileSync(tokenFile, 'good');
    await pass(1000);
    expect(stateOf(registry, 1)).toBe('known');
  });
});
