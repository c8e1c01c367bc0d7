/** A read through a real server and a real thread, with a task that needs no Kafka. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger, listen } from '@kafka-gatekeeper/service';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { Access } from '../server/access/access.ts';
import { requirePermission } from '../server/access/guard.ts';
import { Router } from '../server/http/router.ts';
import { serverFor } from '../server/http/server.ts';
import { RecordReads } from '../server/records/record-reads.ts';

const log = createLogger('silent');
const folder = mkdtempSync(join(tmpdir(), 'record-reads-'));
afterAll(() => rmSync(folder, { recursive: true }));
const adminTokenFile = join(folder, 'admin');
writeFileSync(adminTokenFile, 'a ann\nb bo\nc cy');
const task = new URL('tasks/scripted.task.ts', import.meta.url);

async function serve(limits = {}) {
  const recordGrants = ['ann', 'bo'].map(
    (name) => ({ to: 'token', name, topics: 'costs', ownOnly: false }) as const,
  );
  const listener = { host: '127.0.0.1', loopback: true };
  const access = new Access({ adminTokenFile, recordGrants }, listener, undefined, log);
  const journal = {
    reads: [] as object[],
    isDown: false,
    async addRead(read: object) {
      if (journal.isDown) throw new Error('Kafka is down');
      journal.reads.push(read);
    },
  };
  const connection = { bootstrap: [], clientId: 'test' };
  const source = { connection, topicPrefix: 'gk', rules: {} as never, schemaRegistry: undefined };
  const reads = new RecordReads(source, journal, { child: () => log } as never, limits);
  const router = new Router((route) => [requirePermission(route, access)], log);
  router.plain(
    { method: 'post', path: '/:topic/:input', permission: 'read-records' },
    (context) => {
      const { topic, input } = context.req.param();
      const logged = { purpose: 'Test', range: 'all', filter: 'x' };
      return reads.stream(context, { task, topic: topic!, input, ...logged });
    },
  );
  const server = serverFor(router.fetch);
  const address = await listen(server, { host: '127.0.0.1', port: 0 }, '--listen');
  onTestFinished(() => server.close().closeAllConnections());
  const post = (path: string, token = 'a') =>
    fetch(`http://${address}${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
    });
  const outcome = async (path: string) =>
    JSON.parse((await (await post(path)).text()).trim().split('\n').at(-1)!);
  return { post, outcome, journal };
}

test('neither an admin nor a caller on loopback may read without a grant', async () => {
  const { post, journal } = await serve();
  expect((await post('/costs/end', 'c')).status).toBe(403);
  expect((await post('/costs/end', 'nobody')).status).toBe(401);
  expect((await post('/salaries/end')).status).toBe(403);
  expect(journal.reads).toEqual([]);
});

test('a read runs only once it has been logged', async () => {
  const { outcome, journal } = await serve({ running: 1 });
  journal.isDown = true;
  expect((await outcome('/costs/end')).error).toMatch(/^nothing was read.*Kafka is down/);
  journal.isDown = false;
  expect(await outcome('/costs/end')).toEqual({ result: 'costs' });
  expect(journal.reads).toMatchObject([{ by: 'ann', topic: 'costs', range: 'all', filter: 'x' }]);
});

test('a busy read reports progress, and frees its place when the client goes away', async () => {
  const { post } = await serve({ running: 1 });
  const lines = (await post('/costs/spin')).body!.pipeThrough(new TextDecoderStream()).getReader();
  while (!(await lines.read()).value!.includes('{"progress":{"done":1,"total":2}}'));
  expect((await post('/costs/end', 'b')).status).toBe(429);
  await lines.cancel();
  await expect
    .poll(async () => (await post('/costs/end', 'b')).status, { timeout: 20_000 })
    .toBe(200);
}, 60_000);

test('one caller cannot take every place', async () => {
  const { post } = await serve({ runningPerCaller: 1 });
  const held = await post('/costs/wait');
  expect((await post('/costs/end')).status).toBe(429);
  expect((await post('/costs/end', 'b')).status).toBe(200);
  await held.body!.cancel();
});

test.for([
  ['fail', {}, { error: 'it failed' }],
  ['wait', { timeMs: 500, graceMs: 50_000 }, { result: 'costs' }],
  ['spin', { timeMs: 500, graceMs: 0 }, { error: expect.stringContaining('more than 0.5 s') }],
  ['grow', { heapMb: 64 }, { error: expect.stringContaining('more than 64 MiB') }],
] as const)(
  'a task that does %s comes to an end',
  { timeout: 60_000 },
  async ([input, limits, expected]) => {
    const { outcome } = await serve(limits);
    expect(await outcome(`/costs/${input}`)).toEqual(expected);
  },
);
