import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MemoryBudget, TopicMonitors } from '@kafka-gatekeeper/monitors';
import { MonitorStates } from '../src/monitor-state.ts';

/** A state whose position tells it from others, with about `bytes` that do not compress. */
function stateAt(position, bytes = 0) {
  const ownerMap = [['noise', randomBytes(bytes).toString('base64')]];
  const rules = [{ name: 'rule', countedTo: [position], ownerMap, monitors: [] }];
  const marks = [{ time: 0, offsets: [position] }];
  return { topic: 'costs', origin: 0, positions: [position], marks, outages: [], rules };
}

function reading(log) {
  const store = new MonitorStates();
  for (const record of log) store.add({ headers: [], ...record });
  return store;
}

/** The state with all its series read. */
function opened(state) {
  for (const monitor of state.rules.flatMap(({ monitors }) => monitors))
    monitor.state.series = [...monitor.state.series];
  return state;
}

/** A state whose one monitor has a series with these totals for each owner. */
function stateWith(totalsByOwner) {
  const blank = { since: 0, named: true, born: 0, firstRecord: 0, norms: [], exact: '0' };
  const empty = { failed: [], open: [], strays: null, droppedIn: null, past: null };
  const series = Object.entries(totalsByOwner).map(([owner, totals]) => {
    return { ...blank, ...empty, owner, totals };
  });
  const state = stateAt(1);
  const windows = { kind: 'windows', anyNamed: true, next: 0, offsets: [], series };
  state.rules[0].monitors.push({ name: 'm', meaning: '', since: 0, state: windows });
  return state;
}

function positionIn(log) {
  return reading(log).load('costs').state?.positions[0];
}

async function write(store, log, state) {
  log.push(...(await store.encode(state, 'id')));
  store.written('costs');
}

test('a crash after any chunk leaves a whole state, and so does a second crash', async () => {
  const log = [];
  const store = new MonitorStates();
  await write(store, log, stateAt(1));
  await write(store, log, stateAt(2));
  const chunks = await store.encode(stateAt(3, 1_000_000), 'id');
  expect(chunks).toHaveLength(2);
  for (const { value } of chunks) expect(value.length).toBeLessThan(900_000);
  expect(positionIn([...log, ...chunks])).toBe(3);

  for (const chunk of chunks) {
    const next = reading([...log, chunk]);
    expect(next.load('costs').state.positions).toEqual([2]);
    const again = await next.encode(stateAt(4, 1_000_000), 'id');
    expect(positionIn([...log, chunk, again[0]])).toBe(2);
    expect(positionIn([...log, chunk, ...again])).toBe(4);
  }
});

test('a write that is not acknowledged is repeated in the same slot', async () => {
  const store = new MonitorStates();
  await write(store, [], stateAt(1));
  const [failed] = await store.encode(stateAt(2), 'id');
  const [repeated] = await store.encode(stateAt(3), 'id');
  expect(repeated.key).toEqual(failed.key);
});

test('a state that shrinks, or is removed, leaves no chunk behind', async () => {
  const log = [];
  const store = new MonitorStates();
  const liveKeys = () => {
    const compacted = new Map(log.map(({ key, value }) => [String(key), value]));
    return [...compacted].filter(([, value]) => value !== null).map(([key]) => key);
  };
  for (const state of [stateAt(1, 1_000_000), stateAt(2), stateAt(3)])
    await write(store, log, state);
  expect(liveKeys()).toEqual(['state/costs/0/0', 'state/costs/1/0']);
  log.push(...reading(log).remove('costs'));
  expect(liveKeys()).toEqual([]);
  expect(reading(log).topics()).toEqual([]);
});

test('damage and newer versions are told apart from having no state', async () => {
  const [record] = await new MonitorStates().encode(stateAt(1), 'id');
  const newer = [{ key: 'chunk', value: Buffer.from('{"version":2}') }];
  const load = (...log) => reading(log).load('costs');
  expect(load()).toEqual({});
  expect(load({ ...record, headers: newer })).toEqual({ newerVersion: 2 });
  expect(load({ ...record, value: record.value.subarray(1) }).problem).toMatch(/damaged/);
});

test("a large state is written and read in small pieces, and one owner's alone", async () => {
  const totals = () => Array.from({ length: 5000 }, (_, at) => (at % 100 ? Math.random() : NaN));
  const owners = Array.from({ length: 50 }, (_, at) => [`team-${at}`, totals()]);
  const state = stateWith(Object.fromEntries(owners));
  const [stringify, parse] = [vi.spyOn(JSON, 'stringify'), vi.spyOn(JSON, 'parse')];
  onTestFinished(() => vi.restoreAllMocks());
  const log = await new MonitorStates().encode(state, 'id');
  expect(log.length).toBeGreaterThan(2);
  expect(Math.max(...stringify.mock.results.map(({ value }) => value.length))).toBeLessThan(2e5);

  const store = reading(log);
  const parsed = () => parse.mock.calls.reduce((sum, [text]) => sum + text.length, 0);
  const [monitor] = store.load('costs', { owners: ['team-31'] }).state.rules[0].monitors;
  expect([...monitor.state.series].map((each) => [each.owner, each.totals])).toEqual([owners[31]]);
  const whole = store.load('costs').state;
  expect(parsed()).toBeLessThan(2e5);
  expect(opened(whole)).toEqual(state);
});

test('a series that cannot be read is reported, and the others are kept', async () => {
  const log = await new MonitorStates().encode(stateWith({ a: [1], b: ['1'], c: [3] }), 'id');
  const onDamage = vi.fn();
  const [monitor] = opened(reading(log).load('costs', { onDamage }).state).rules[0].monitors;
  expect(monitor.state.series.map(({ owner }) => owner)).toEqual(['a', 'c']);
  expect(onDamage).toHaveBeenCalledOnce();
});

test('the stored state of version 1 opens whole', () => {
  const path = new URL('fixtures/v1/monitor-state.json', import.meta.url);
  const { now, spec, records } = JSON.parse(readFileSync(path, 'utf8'));
  const log = records.map(({ key, label, value }) => ({
    key: Buffer.from(key),
    value: Buffer.from(value, 'base64'),
    headers: [{ key: 'chunk', value: Buffer.from(label) }],
  }));
  const { state, topicId } = reading(log).load('costs');
  const rules = [{ name: 'billing', spec }];
  const budget = new MemoryBudget(1 << 20);
  const monitors = new TopicMonitors({ topic: 'costs', rules, budget, secret: '', from: state });
  expect(topicId).toBe('id-1');
  expect(monitors.save()).toEqual(opened(reading(log).load('costs').state));
  const view = monitors.view(now);
  expect(
    view.map(({ monitor, owner, state, seen }) => [monitor, owner, state, seen?.value]),
  ).toEqual([
    ['alive', 'search', 'failing', 130 * 60_000],
    ['alive', 'pay', 'ok', 0],
    ['volume', 'search', 'failing', 0],
    ['volume', 'pay', 'ok', 60],
    ['spend', null, 'waiting', undefined],
    ['once', 'pay', 'failing', 1],
    ['usual', 'pay', 'failing', 5000],
  ]);
});
