import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test, vi } from 'vitest';
import { avro, connect, hang, json, keepSending, pass, prepare, range } from './fake-registry.ts';
import { schemasFor, startFake, stateOf, status, useTestClock } from './fake-registry.ts';

const reset = (response) => response.destroy();

describe('with a clock', () => {
  useTestClock();

  describe.each([
    ['hangs', hang, 3000],
    ['drops connections', reset, 0],
    ['answers 503', status(503), 0],
    ['answers 429', status(429), 0],
    ['answers 401', status(401), 0],
  ])('a registry that %s', (_, fault, firstWait) => {
    async function start() {
      const fake = await startFake(schemasFor(range(30)));
      const onReachable = vi.fn();
      const registry = connect(fake, {}, { onReachable });
      await prepare(registry, [30]);
      fake.fault = fault;
      return { fake, registry, changes: () => onReachable.mock.calls.map(([is]) => is) };
    }

    test.each([1, 20])('holds up one batch of %i ids, and is probed each second', async (count) => {
      const { fake, registry, changes } = await start();
      const ids = range(count);
      expect(await prepare(registry, ids)).toBe(firstWait);
      expect(await keepSending(registry, ids, 2000)).toBe(0);
      fake.requests.length = 0;
      expect(await keepSending(registry, ids, 10_000)).toBe(0);
      expect(fake.requests.length).toBeGreaterThanOrEqual(9);
      expect(fake.requests.length).toBeLessThanOrEqual(11);
      expect(registry.schema(count).cause).toContain('the schema registry');
      expect(stateOf(registry, count)).toBe('unchecked');

      fake.fault = undefined;
      await keepSending(registry, ids, 1100);
      expect(registry.status).toMatchObject({ isReachable: true, cachedSchemas: count + 1 });
      expect(changes()).toEqual([false, true]);
    });

    test('is seen to recover with no traffic, so that the next new id is waited for', async () => {
      const { fake, registry, changes } = await start();
      await prepare(registry, [1]);
      await pass(20_000);
      fake.fault = undefined;
      await pass(12_000);
      expect(changes()).toEqual([false, true]);
      await prepare(registry, [1, 2]);
      expect(registry.status.cachedSchemas).toBe(3);
    });
  });

  test.each([403, 500, 503])('one id that always gets %i holds up no other', async (code) => {
    const fake = await startFake({ ...schemasFor([1, 2]), '/schemas/ids/9': status(code) });
    const registry = connect(fake);
    await keepSending(registry, [9], 3000);
    await registry.prepare([{ id: 1 }], 'a')();
    expect(stateOf(registry, 1)).toBe('known');
    for (const _ of range(50)) {
      expect(await keepSending(registry, [9], 100)).toBe(0);
      expect(registry.status.isReachable).toBe(true);
    }
    expect(registry.schema(9).cause).toContain(`HTTP ${code}`);
    expect(registry.schema(2).cause).not.toContain('HTTP');
  });

  test('a 403 to the very first request is no outage, and is not repeated', async () => {
    const fake = await startFake({ '/subjects/other/versions/latest': status(403) });
    const registry = connect(fake);
    await expect(registry.latest('other')).rejects.toThrow('HTTP 403');
    await pass(5000);
    expect([registry.status.isReachable, fake.requests.length]).toEqual([true, 1]);
  });

  test('the late answer of a slow registry is used', async () => {
    const held = [];
    const fake = await startFake();
    fake.fault = (response) => (hang(response), held.push(response));
    const registry = connect(fake);
    await prepare(registry, [1]);
    await pass(4000);
    json(200, avro('Slow'))(held[0]);
    await expect.poll(() => stateOf(registry, 1)).toBe('known');
  });

  test.each([
    ['hangs', hang, 1000],
    ['drops connections', reset, 0],
    ['answers 502', status(502), 0],
  ])('a replica that %s is passed over, and then left alone', async (_, fault, wait) => {
    const [first, second] = [await startFake(), await startFake(schemasFor([1, 2]))];
    first.fault = fault;
    const onRequest = vi.fn();
    const registry = connect([first, second], {}, { onRequest });
    expect([await prepare(registry, [1]), await prepare(registry, [2])]).toEqual([wait, 0]);
    await pass(10_000);
    expect(registry.status).toMatchObject({ isReachable: true, cachedSchemas: 2 });
    expect(first.requests).toEqual(['/schemas/ids/1']);
    expect(onRequest.mock.calls.filter(([, failure]) => failure)).toMatchObject([
      [expect.any(String), { url: first.url }],
    ]);
  });

  test('closing ends the steps that wait, and all requests', async () => {
    const fake = await startFake();
    fake.fault = hang;
    const onRequest = vi.fn();
    const registry = connect(fake, {}, { onRequest });
    const step = registry.prepare([{ id: 1 }], 'a')();
    await pass(100);
    registry.close();
    await step;
    await pass(5000);
    expect(registry.prepare([{ id: 2 }], 'a')).toBeUndefined();
    expect(fake.requests).toHaveLength(1);
    expect(onRequest).not.toHaveBeenCalled();
  });
});

test('a process lives while it waits for a registry, and no longer', async () => {
  const fake = await startFake({
    '/subjects/costs/versions/latest': avro('Cost'),
    '/schemas/ids/2': status(503),
    '/schemas/ids/3': () => {},
  });
  const script = `
    import { SchemaRegistry } from '${new URL('../../src/index.ts', import.meta.url)}';
    const registry = new SchemaRegistry({ urls: ['${fake.url}'] });
    const { source } = await registry.latest('costs');
    await registry.prepare([{ id: 1 }, { id: 2 }, { id: 3 }], 'a')();
    console.log(source.format, ...[1, 2, 3].map((id) => registry.schema(id).reason));
    process.on('exit', () => console.log(performance.now() - end < 5000));
    const end = performance.now();`;
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', script]);
  expect(stdout).toBe('Avro schema unchecked unchecked\ntrue\n');
});
