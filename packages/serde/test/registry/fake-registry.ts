/** A registry on loopback, and a clock that tests move, for what a real registry cannot show. */
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import { afterEach, beforeEach, onTestFinished, vi } from 'vitest';
import { SchemaRegistry, Unchecked, OutsideSchema } from '../../src/index.ts';

export const avro = (name, fields = []) => ({
  schema: JSON.stringify({ type: 'record', name, fields }),
});

export const status =
  (code, body = '', headers = {}) =>
  (response) =>
    response.writeHead(code, headers).end(body);

export const json = (code, body) =>
  status(code, JSON.stringify(body), { 'content-type': 'application/json' });

const open = new Set();
const hanging = new Set();

export function hang(response) {
  hanging.add(response);
  response.on('close', () => hanging.delete(response));
}

/** `routes` maps a path to its JSON, or to a function of the response. `fault` overrides them. */
export async function startFake(routes = {}) {
  const fake = { routes, fault: undefined, requests: [], headers: [], url: '' };
  const server = createServer(({ url, headers }, response) => {
    fake.requests.push(url);
    fake.headers.push(headers);
    const route = fake.fault ?? routes[url] ?? json(404, { error_code: 40403 });
    (typeof route === 'function' ? route : json(200, route))(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  fake.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => server.close().closeAllConnections());
  return fake;
}

export function connect(fakes, settings = {}, listener = {}) {
  const urls = [fakes].flat().map(({ url }) => url);
  const registry = new SchemaRegistry({ urls, ...settings }, listener);
  onTestFinished(() => registry.close());
  return registry;
}

/** Time then passes only in `pass` and `prepare`, so a busy machine changes no result. */
export function useTestClock() {
  const track = ({ request }) => open.add(request.on('close', () => open.delete(request)));
  beforeEach(() => {
    open.clear();
    hanging.clear();
    subscribe('http.client.request.created', track);
    const timers = ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'];
    vi.useFakeTimers({ toFake: ['performance', ...timers] });
  });
  afterEach(() => {
    unsubscribe('http.client.request.created', track);
    vi.useRealTimers();
  });
}

/** Waits until no request is on its way, for more turns than the answers take to parse. */
async function settle() {
  for (let turns = 0; turns < 12; turns = open.size === hanging.size ? turns + 1 : 0) {
    await setImmediate();
  }
}

export async function pass(ms) {
  await settle();
  for (let passed = 0; passed < ms; passed += 50) {
    vi.advanceTimersByTime(50);
    await settle();
  }
}

/** Prepares a batch of ids or queries, and returns the milliseconds that it had to wait. */
export async function prepare(registry, batch, asker = 'a') {
  const queries = batch.map((id) => (typeof id === 'object' ? id : { id }));
  const start = performance.now();
  let isDone = false;
  void Promise.resolve(registry.prepare(queries, asker)?.()).then(() => (isDone = true));
  await settle();
  while (!isDone) await pass(50);
  return performance.now() - start;
}

/** Sends the batch every 100 ms, and returns the time that all its steps waited. */
export async function keepSending(registry, batch, ms, asker = 'a') {
  let waited = 0;
  for (let passed = 0; passed < ms; passed += 100) {
    waited += await prepare(registry, batch, asker);
    await pass(100);
  }
  return waited;
}

export function stateOf(registry, id) {
  const schema = registry.schema(id);
  if (schema instanceof Unchecked) return 'unchecked';
  return schema instanceof OutsideSchema ? 'bad' : 'known';
}

export const range = (count, first = 1) => Array.from({ length: count }, (_, at) => first + at);

export const schemasFor = (ids) =>
  Object.fromEntries(ids.map((id) => [`/schemas/ids/${id}`, avro(`R${id}`)]));
