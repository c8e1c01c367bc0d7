import type { ServerResponse } from 'node:http';
import { expect, test } from 'vitest';
import { Informer } from '../src/kube/informer.ts';
import { serve } from './faulty-server.ts';
import { silent } from './samples.ts';

const object = (name: string, version: number) => ({
  metadata: { name, uid: name, resourceVersion: String(version) },
});
const line = (type: string, body: object) => `${JSON.stringify({ type, object: body })}\n`;

type Fault = (response: ServerResponse) => unknown;

/**
 * Runs an informer against a server that lists `state.items`, one item a page. Each of the first
 * watches gets one of the faults, and later watches stay open.
 */
async function watching(faults: Fault[], options: object = {}) {
  const state = {
    items: [object('a', 1), object('b', 2)],
    lists: 0,
    watches: [] as { at: number; from: string; response: ServerResponse }[],
  };
  const { api, signal } = await serve((request, response) => {
    const query = new URL(request.url!, 'http://x').searchParams;
    if (query.has('watch')) {
      state.watches.push({ at: performance.now(), from: query.get('resourceVersion')!, response });
      return (faults.shift() ?? (() => response.flushHeaders()))(response);
    }
    const index = Number(query.get('continue'));
    if (index === 0) state.lists += 1;
    const metadata = {
      resourceVersion: '2',
      continue: index + 1 < state.items.length ? String(index + 1) : '',
    };
    response.end(JSON.stringify({ metadata, items: state.items.slice(index, index + 1) }));
  });
  const informer = new Informer(api, silent, { path: '/things', onChange: () => {}, ...options });
  void informer.run(signal);
  await informer.synced;
  return { state, informer, names: () => informer.list().map(({ metadata }) => metadata.name) };
}

test('after five cuts of every kind there is one watch, reached by back-off, and the change lands', async () => {
  const { state, names } = await watching([
    (response) => response.socket!.resetAndDestroy(),
    (response) => response.writeHead(500).end('<html>'),
    (response) => response.writeHead(429).end('{"message":"slow down"}'),
    (response) => response.write('{"type":"ADD', () => response.destroy()),
    (response) => response.end(),
  ]);
  await expect.poll(() => state.watches.length).toBe(6);
  state.watches[5]!.response.write(line('DELETED', object('a', 3)));
  await expect.poll(names).toEqual(['b']);
  expect(state.watches.filter(({ response }) => !response.destroyed)).toHaveLength(1);
  // The backoff is checked only from below, so that a slow machine cannot fail the test.
  expect(state.watches[5]!.at - state.watches[4]!.at).toBeGreaterThan(2000);
});

test('a mute watch is closed, and the next one resumes after the last event', async () => {
  const { state, names } = await watching(
    [
      (response) => response.write(line('BOOKMARK', object('', 7))),
      () => {},
      (response) => response.write(line('ADDED', object('c', 8))),
    ],
    { watchSeconds: 0.5 },
  );
  await expect.poll(names).toEqual(['a', 'b', 'c']);
  expect(state.watches.slice(0, 3).map(({ from }) => from)).toEqual(['2', '7', '7']);
  expect(state.watches.slice(0, 2).map(({ response }) => response.destroyed)).toEqual([true, true]);
});

test.for<[string, Fault]>([
  ['an event', (response) => response.end(line('ERROR', { code: 410, message: 'too old' }))],
  ['a status', (response) => response.writeHead(410).end('{"message":"too old"}')],
])('a deletion that a 410 has swallowed, as %s, still lands', async ([, gone]) => {
  const { state, names } = await watching([() => {}]);
  await expect.poll(() => state.watches.length).toBe(1);
  state.items.shift();
  gone(state.watches[0]!.response);
  await expect.poll(names).toEqual(['b']);
  expect(state.lists).toBe(2);
});

test('a resync finds what a healthy-looking watch never told', async () => {
  const { state, names } = await watching([(response) => response.end()], { resyncMs: 0 });
  state.items.push(object('c', 3));
  await expect.poll(names).toContain('c');
});

test('the answer to a write is not undone by an older event, and revives nothing', async () => {
  const { state, informer, names } = await watching([]);
  await expect.poll(() => state.watches.length).toBe(1);
  informer.update(object('a', 10));
  state.watches[0]!.response.write(
    line('MODIFIED', object('a', 9)) + line('DELETED', object('b', 11)),
  );
  await expect.poll(names).toEqual(['a']);
  informer.update(object('b', 5));
  expect(informer.list()).toEqual([object('a', 10)]);
});
