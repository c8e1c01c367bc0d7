import { describe, expect, test } from 'vitest';
import { Unchecked } from '../../src/index.ts';
import { avro, connect, hang, json, keepSending, pass, prepare, range } from './fake-registry.ts';
import { schemasFor, startFake, stateOf, status, useTestClock } from './fake-registry.ts';

useTestClock();

describe('known schemas', () => {
  test('cost one request however many wait, and then no step, even in an outage', async () => {
    const fake = await startFake(schemasFor([1]));
    const registry = connect(fake);
    registry.prepare([{ id: 2 }], 'one that drops its step');
    await Promise.all(range(50).map((asker) => registry.prepare([{ id: 1 }], `${asker}`)()));
    expect(fake.requests).toEqual(['/schemas/ids/1']);

    fake.fault = status(503);
    await prepare(registry, [2]);
    await pass(20_000);
    expect(registry.prepare([{ id: 1 }], 'new')).toBeUndefined();
    expect(stateOf(registry, 1)).toBe('known');
  });

  test('are all fetched in one step at a cold start, with no wait for an allowance', async () => {
    const ids = range(400);
    const registry = connect(await startFake(schemasFor(ids)));
    expect(await prepare(registry, ids)).toBe(0);
    expect(registry.status.cachedSchemas).toBe(400);
  });

  test('are kept even if their estimated size is larger than the cache', async () => {
    const schema = JSON.stringify({ description: '{'.repeat(50_000) });
    const registry = connect(await startFake({ '/schemas/ids/1': { schemaType: 'JSON', schema } }));
    await prepare(registry, [1]);
    expect(registry.status).toMatchObject({ cachedSchemas: 1, cachedBytes: 32 << 20 });
  });

  test('are bounded in bytes, and the least used goes first', async () => {
    const large = { schema: JSON.stringify({ type: 'string', doc: 'x'.repeat(900_000) }) };
    const fake = await startFake();
    fake.fault = json(200, large);
    const registry = connect(fake);
    for (const id of range(10, 2)) await prepare(registry, [1, id]);
    expect(registry.status.cachedBytes).toBeLessThanOrEqual(64 << 20);
    expect([1, 2, 11].map((id) => stateOf(registry, id))).toEqual(['known', 'unchecked', 'known']);
  });
});

describe.each([
  {
    what: 'an unknown id',
    query: { id: 7 },
    path: '/schemas/ids/7',
    answer: avro('Late'),
    state: (registry) => stateOf(registry, 7),
  },
  {
    what: 'an id outside a subject',
    query: { id: 1, subject: 'costs' },
    path: '/schemas/ids/1/versions?deleted=true',
    answer: [{ subject: 'costs', version: 1 }],
    state: (registry) => {
      const answer = registry.isVersionOf(1, 'costs');
      if (answer instanceof Unchecked) return 'unchecked';
      return answer ? 'known' : 'bad';
    },
  },
])('$what', ({ query, path, answer, state }) => {
  async function start() {
    const fake = await startFake(schemasFor([1]));
    const calls = () => fake.requests.filter((asked) => asked === path).length;
    return { fake, registry: connect(fake), calls, register: () => (fake.routes[path] = answer) };
  }

  test('costs two requests and one wait for a stream of batches', async () => {
    const { registry, calls } = await start();
    expect(await prepare(registry, [query])).toBe(1000);
    expect(await keepSending(registry, [query], 9000)).toBe(0);
    expect([state(registry), calls()]).toEqual(['bad', 2]);
  });

  test("is found by the first record's own step if a follower lagged", async () => {
    const { registry, register } = await start();
    const step = registry.prepare([query], 'a')();
    await pass(500);
    expect(state(registry)).toBe('unchecked');
    register();
    await pass(500);
    await step;
    expect(state(registry)).toBe('known');
  });

  test.each([
    ['after a pause', 'a', 300],
    ['by a new asker at once', 'b', 0],
  ])('once registered, is found %s', async (_, asker, pause) => {
    const { registry, register } = await start();
    await prepare(registry, [query]);
    register();
    await pass(pause);
    await prepare(registry, [query], asker);
    expect(state(registry)).toBe('known');
  });

  test('is found by a new asker just after it was asked again', async () => {
    const { registry, register } = await start();
    await prepare(registry, [query]);
    await prepare(registry, [query], 'b');
    register();
    expect(await prepare(registry, [query], 'c')).toBe(1000);
    expect(state(registry)).toBe('known');
  });

  test('is found within ten seconds while its records never pause', async () => {
    const { registry, register } = await start();
    await prepare(registry, [query]);
    register();
    await keepSending(registry, [query], 10_200);
    expect(state(registry)).toBe('known');
  });

  test('is asked for once a second by a producer that pauses, which never waits', async () => {
    const { registry, calls } = await start();
    await prepare(registry, [query]);
    for (const _ of range(20)) {
      await pass(300);
      expect(await prepare(registry, [query])).toBe(0);
    }
    expect(calls()).toBe(2 + 5);
  });

  test('keeps its answer as time passes, and is then asked for twice again', async () => {
    const { registry, calls } = await start();
    await prepare(registry, [query]);
    await pass(15_000);
    expect([state(registry), calls()]).toEqual(['bad', 2]);
    await prepare(registry, [query]);
    expect([state(registry), calls()]).toEqual(['bad', 4]);
  });

  test.each([
    ['fails', status(503), []],
    ['already hangs', hang, [99]],
  ])('is no longer called bad if it is due and the registry %s', async (_, fault, before) => {
    const { fake, registry } = await start();
    await prepare(registry, [query]);
    fake.fault = fault;
    await prepare(registry, before);
    await prepare(registry, [query], 'b');
    expect(state(registry)).toBe('unchecked');
  });
});

describe('random ids', () => {
  let seed = 1;
  const random = (count) => range(count).map(() => ({ id: (seed = (seed * 48271) % 0x7fffffff) }));

  test('in one batch cost few requests, and those not asked for stay unchecked', async () => {
    const fake = await startFake(schemasFor([1]));
    const registry = connect(fake);
    const batch = random(250_000).filter(({ id }) => id > 2 ** 24);
    expect(await prepare(registry, [...batch, 1])).toBe(0);
    expect(stateOf(registry, 1)).toBe('known');
    await pass(20_000);
    expect(fake.requests.length).toBeLessThan(80);

    const bad = batch.slice(0, 2000).filter(({ id }) => stateOf(registry, id) === 'bad');
    expect(bad.length).toBeGreaterThan(0);
    for (const { id } of bad) {
      expect(fake.requests.filter((path) => path === `/schemas/ids/${id}`)).toHaveLength(2);
    }
  });

  const guid = '5e3d0c1a-0000-4000-8000-00000000abcd';
  let next = 1000;

  test.each([
    ['large', () => random(500), json(404, { error_code: 40403 })],
    ['small', () => range(500, (next += 500)).map((id) => ({ id })), status(403)],
  ])('that are %s, on many connections, starve no real id', async (_, flood, refusal) => {
    const real = { ...schemasFor(range(100)), [`/schemas/guids/${guid}`]: avro('G') };
    const fake = await startFake(new Proxy(real, { get: (known, path) => known[path] ?? refusal }));
    const registry = connect(fake);
    await prepare(registry, [1], 'honest');
    for (const second of range(3)) {
      for (const asker of range(40)) void registry.prepare(flood(), `${second} ${asker}`)();
      await pass(1000);
    }
    expect(fake.requests.length).toBeLessThan(100 + 3 * 20 + 10);

    expect(await prepare(registry, [2], 'honest')).toBeLessThanOrEqual(100);
    expect(await prepare(registry, [guid], 'honest')).toBeLessThanOrEqual(100);
    await prepare(registry, range(100), 'cold');
    expect(registry.status.cachedSchemas).toBe(101);
  });

  test('are at most eight requests at a time', async () => {
    const fake = await startFake();
    fake.fault = hang;
    const registry = connect(fake);
    for (const asker of range(20)) void registry.prepare(random(20), `${asker}`)();
    await pass(2000);
    expect(fake.requests).toHaveLength(8);
  });

  test('all get their answer in the end, for a caller that loops', async () => {
    const registry = connect(await startFake());
    const ids = range(60);
    for (const _ of range(50)) {
      await prepare(registry, ids);
      await pass(400);
    }
    expect(new Set(ids.map((id) => stateOf(registry, id)))).toEqual(new Set(['bad']));
  });
});
