import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND, Topic } from './topic.ts';

const once = { unique: { fields: ['id'], window: '1h' } };

function batch(topic, owner, count, { prefix = 'key', ...options } = {}) {
  for (let id = 0; id < count; id++) topic.send(owner, 1, { id: `${prefix}-${id}`, ...options });
  topic.run(SECOND);
}

test('a batch that is sent twice fails for its sender, with its offsets and without its keys', () => {
  const topic = new Topic(once);
  batch(topic, 'a', 5000);
  batch(topic, 'b', 10, { prefix: 'other' });
  expect(topic.states()).toEqual({ topic: 'ok' });
  batch(topic, 'a', 5000, { partition: 1 });
  expect(topic.states()).toEqual({ a: 'failing' });
  expect(topic.series('a')).toMatchObject({
    summary: 'Expected each id once in 1h, and saw 5,000 repeats.',
    offsets: [{ partition: 1, begin: 0, end: 5000, first: { partition: 0, offset: 0 } }],
  });
  expect(JSON.stringify([topic.series('a'), topic.monitors.save()])).not.toContain('key-');
});

test('a failure lasts a quarter of an hour, across a restart', () => {
  const topic = new Topic(once);
  batch(topic, 'a', 1);
  batch(topic, 'a', 1);
  topic.run(5 * MINUTE, MINUTE);
  topic.restart();
  topic.run(10 * MINUTE, MINUTE);
  expect(topic.series('a').seen.value).toBe(1);
  topic.run(MINUTE);
  expect(topic.states()).toEqual({ topic: 'ok' });
});

test('a duplicate that is found while the reader is behind is shown once it has caught up', () => {
  const topic = new Topic(once);
  batch(topic, 'a', 1);
  batch(topic, 'a', 1);
  for (let minute = 0; minute < 40; minute++) {
    topic.send('b', 1, { partition: 1 });
    topic.now += MINUTE;
    topic.mark();
  }
  topic.read();
  topic.run(10 * MINUTE, MINUTE);
  expect(topic.states()).toEqual({ a: 'failing' });
});

test("the duplicate is the later record's, in whatever order the partitions are read", () => {
  const topic = new Topic(once);
  topic.send('first', 1, { id: 'x', partition: 1 });
  topic.now += MINUTE;
  topic.send('second', 1, { id: 'x', partition: 0 });
  topic.run(SECOND);
  expect(topic.states()).toEqual({ second: 'failing' });
});

test('per owner, two owners may use the same key', () => {
  const topic = new Topic({ ...once, per: 'owner' });
  for (const owner of ['a', 'b', 'b']) batch(topic, owner, 3);
  expect(topic.states()).toEqual({ a: 'ok', b: 'failing' });
});

test.each([
  [59, false, { a: 'failing' }],
  [61, false, { topic: 'ok' }],
  [59, true, { a: 'failing' }],
  [61, true, { topic: 'ok' }],
])('a key that comes again after %d minutes (restart: %s)', (minutes, restart, states) => {
  const topic = new Topic(once);
  topic.run(3 * HOUR, MINUTE);
  batch(topic, 'a', 100, { partition: 1 });
  topic.run(minutes * MINUTE, MINUTE);
  if (restart) topic.restart();
  batch(topic, 'a', 100);
  expect(topic.states()).toEqual(states);
});

test('a restart reads only about one window again', () => {
  const topic = new Topic(once);
  topic.run(5 * HOUR, MINUTE, () => topic.send('a', 1, { id: String(topic.now) }));
  topic.restart();
  expect(300 - topic.monitors.nextOffset(0)).toBeGreaterThanOrEqual(60);
  expect(300 - topic.monitors.nextOffset(0)).toBeLessThan(65);
});

test('a crash while the window is read again forgets no duplicate', () => {
  const topic = new Topic(once);
  batch(topic, 'a', 1, { partition: 1 });
  topic.restart();
  topic.send('a', 1, { id: 'key-0' });
  topic.now += SECOND;
  topic.mark();
  topic.read([0]);
  topic.restart();
  topic.run(SECOND);
  expect(topic.states()).toEqual({ a: 'failing' });
});

test.each([
  ['have different keys', (topic) => (topic.log[0][0].fields = { id: 'another' }), /repeats\.$/],
  ['are gone', (topic) => (topic.log[0][0] = undefined), /no longer had the records/],
])('equal hashes are no failure if the records %s', (_, spoil, summary) => {
  const topic = new Topic(once);
  batch(topic, 'a', 1);
  spoil(topic);
  batch(topic, 'a', 1);
  expect(topic.states()).toEqual({ topic: 'ok' });
  expect(topic.series().summary).toMatch(summary);
});

test('few pairs are read for many duplicates, and they outlive a restart', () => {
  const topic = new Topic(once);
  topic.send('a', 1000, { id: 'x' });
  topic.now += SECOND;
  topic.mark();
  topic.read([0, 1], false);
  expect(topic.monitors.candidates()).toHaveLength(4);
  expect(topic.states()).toEqual({ topic: 'ok' });
  topic.restart();
  topic.run(SECOND);
  expect(topic.series('a').seen.value).toBe(999);
});

test('a record without a required part has no key, and a missing optional part is a value', () => {
  const topic = new Topic({ unique: { fields: ['id', 'line'], window: '1h' } });
  topic.send('no id', 2, { line: '1' });
  topic.send('no line', 2, { id: 'x' });
  topic.send('joined', 1, { id: 'y1', line: '23' });
  topic.send('joined', 1, { id: 'y12', line: '3' });
  topic.run(SECOND);
  expect(topic.states()).toEqual({ 'no line': 'failing' });
});

test('offsets beyond 32 bits are kept', () => {
  const topic = new Topic(once);
  const record = { owner: 'a', values: ['x'] };
  topic.monitors.feeds[0].add(300, 2 ** 40 - 1, topic.now, record);
  topic.monitors.feeds[0].add(300, 2 ** 40 + 1, topic.now, record);
  expect(topic.monitors.candidates()[0].first).toEqual({ partition: 300, offset: 2 ** 40 - 1 });
});

test('a record that is sent again after a truncation is no duplicate', () => {
  const topic = new Topic(once);
  batch(topic, 'a', 10);
  topic.log[0].length = 0;
  topic.monitors.skipTo(0, 0);
  batch(topic, 'a', 10);
  expect(topic.states()).toEqual({ topic: 'ok' });
});

test('too many keys are over budget until they expire, and then the memory comes back', () => {
  const topic = new Topic(once, { budgetBytes: 256 << 10 });
  batch(topic, 'a', 20_000);
  expect(topic.states()).toEqual({ topic: 'over budget' });
  const full = topic.budget.usedBytes;
  expect(full).toBeLessThanOrEqual(256 << 10);
  batch(topic, 'a', 1);
  expect(topic.states()).toEqual({ a: 'failing', topic: 'over budget' });
  topic.run(DAY, 10 * MINUTE);
  expect(topic.states()).toEqual({ topic: 'ok' });
  expect(topic.budget.usedBytes).toBeLessThan(full / 2);
});
