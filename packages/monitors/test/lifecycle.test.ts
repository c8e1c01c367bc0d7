import { expect, test } from 'vitest';
import { lookBackMs } from '../src/index.ts';
import { DAY, HOUR, MINUTE, rulesWith, Topic } from './topic.ts';

const volume = { per: 'owner', volume: { window: '10m', min: 5 } };
const ALL = [
  { name: 'alive', per: 'owner', freshness: { within: '15m' } },
  { name: 'volume', ...volume },
  { name: 'spend', per: 'owner', sum: { field: 'cost', window: '10m', max: 100, change: 0.5 } },
  { name: 'once', unique: { fields: ['id'], window: '1h' } },
  { name: 'usual', per: 'owner', outlier: { field: 'cost', factor: 100 } },
];

function sendSome(topic) {
  const minute = topic.now / MINUTE;
  topic.send('a', 1, { id: `a${minute}`, cost: minute % 97 === 0 ? '5000' : '1.1' });
  if (minute % 60 < 30) topic.send('b', 1, { id: `b${minute % 80}`, cost: '2', partition: 1 });
  if (minute % 50 === 0) topic.send('a', 1, { id: `a${minute - 20}`, partition: 1 });
}

test('a restart at any minute changes nothing that is shown', () => {
  const [calm, restless] = [new Topic(ALL), new Topic(ALL)];
  const failed = new Set();
  for (let minute = 0; minute < 240; minute++) {
    restless.restart();
    for (const topic of [calm, restless]) topic.run(MINUTE, MINUTE, () => sendSome(topic));
    const view = calm.monitors.view(calm.now, 100);
    expect(restless.monitors.view(restless.now, 100)).toEqual(view);
    for (const { monitor, state } of view) if (state === 'failing') failed.add(monitor);
  }
  expect(failed.size).toBe(ALL.length);
});

test('records since the last save, or in a fetch that is repeated, count once', () => {
  const topic = new Topic(volume);
  topic.run(13 * MINUTE, MINUTE, () => topic.send('a'));
  const saved = topic.save();
  topic.run(4 * MINUTE, MINUTE, () => topic.send('a'));
  topic.restart(saved);
  topic.mark();
  topic.monitors.feeds[0].add(0, 13, topic.log[0][13].timestamp, { owner: 'a', values: [] });
  topic.run(3 * MINUTE, MINUTE, () => topic.send('a'));
  expect(topic.series('a').seen.value).toBe(10);
});

test('a saved state stays whole when its monitors are closed', () => {
  const topic = new Topic(ALL);
  topic.run(200 * MINUTE, MINUTE, () => sendSome(topic));
  const saved = topic.monitors.save();
  const copy = structuredClone(saved);
  topic.monitors.close();
  expect(saved).toEqual(copy);
});

test('a new name or bound keeps the history, and a new meaning does not', () => {
  const topic = new Topic(volume);
  topic.run(HOUR, MINUTE, () => topic.send('a'));
  topic.configure({ ...volume, name: 'renamed', volume: { window: '600s', min: 11 } });
  expect(topic.series('a', 'renamed')).toMatchObject({ state: 'failing', seen: { value: 10 } });
  topic.configure(volume, { when: 'cost > 0' });
  expect(topic.states()).toEqual({ topic: 'waiting' });
});

test('a change elsewhere in the rule keeps the keys of unique', () => {
  const topic = new Topic(ALL.slice(2, 4));
  topic.send('a', 1, { id: 'x', cost: '1' });
  topic.run(MINUTE);
  topic.configure(ALL.slice(3));
  topic.send('a', 1, { id: 'x', cost: '2' });
  topic.run(MINUTE);
  expect(topic.series('a', 'once').state).toBe('failing');
});

test('a change to the map of owners restarts only the owners that it moves', () => {
  const owner = (map) => ({ owner: { key: 'team', map } });
  const topic = new Topic(volume, { spec: owner({ 1: 'a', 2: 'b' }) });
  topic.run(HOUR, MINUTE, () => ['a', 'b'].forEach((each) => topic.send(each)));
  topic.configure(volume, owner({ 1: 'a', 2: 'c' }));
  topic.run(20 * MINUTE, MINUTE, () => ['a', 'c'].forEach((each) => topic.send(each)));
  expect(topic.states()).toEqual({ a: 'ok', c: 'ok' });
  expect(topic.series('a').windows).toHaveLength(8);
});

test('owners beyond the budget are shown as such, and the others stay right', () => {
  const topic = new Topic(volume, { budgetBytes: 20_000 });
  topic.run(20 * MINUTE, MINUTE, () => {
    for (let owner = 0; owner < 50; owner++) topic.send(`team-${owner}`);
  });
  const { topic: whole, ...owners } = topic.states();
  expect(whole).toBe('over budget');
  expect(new Set(Object.values(owners))).toEqual(new Set(['ok']));
  expect(topic.budget.usedBytes).toBeLessThanOrEqual(20_000);
});

test('a window that lost records for want of memory is not judged', () => {
  const topic = new Topic(volume, { budgetBytes: 8000 });
  for (let minute = 0; minute < 600; minute++, topic.now += MINUTE) topic.send('a');
  topic.mark();
  topic.read();
  expect(topic.states()).toEqual({ a: 'over budget' });
  topic.run(10 * MINUTE, MINUTE, () => topic.send('a'));
  expect(topic.states()).toEqual({ a: 'ok' });
});

test('an owner in every record does not make a series for every record', () => {
  const topic = new Topic(ALL[0], { budgetBytes: 1 << 30 });
  for (let owner = 0; owner < 10_100; owner++) topic.send(String(owner));
  topic.run(MINUTE);
  expect(topic.monitors.view(topic.now)).toHaveLength(10_001);
  expect(topic.series(null, 'alive').summary).toMatch(/at most 10,000 owners/);
});

test('all memory goes back to the budget', () => {
  const topic = new Topic(ALL);
  topic.run(3 * HOUR, MINUTE, () => sendSome(topic));
  for (let minute = 0; minute < 60; minute++, topic.now += MINUTE) sendSome(topic);
  topic.mark();
  topic.read([0]);
  topic.configure(ALL.toReversed());
  expect(topic.budget.usedBytes).toBeGreaterThan(0);
  topic.monitors.configure([]);
  expect(topic.budget.usedBytes).toBe(0);
});

test('only monitors that need history ask for the past', () => {
  expect(lookBackMs(rulesWith([ALL[1]]))).toBe(0);
  expect(lookBackMs(rulesWith(ALL))).toBeGreaterThan(7 * DAY);
});
