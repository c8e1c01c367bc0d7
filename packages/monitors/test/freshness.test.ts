import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, MONDAY, SECOND, Topic } from './topic.ts';

const alive = { per: 'owner', freshness: { within: '15m' } };

function withTwoOwners(monitor = alive) {
  const topic = new Topic(monitor);
  topic.send('a');
  topic.send('b');
  topic.run(MINUTE);
  return topic;
}

test('an owner that stops fails alone, until its next record', () => {
  const topic = withTwoOwners();
  topic.run(15 * MINUTE, MINUTE, () => topic.send('a'));
  expect(topic.states()).toEqual({ a: 'ok', b: 'ok' });
  topic.run(2 * MINUTE, MINUTE, () => topic.send('a'));
  expect(topic.states()).toEqual({ a: 'ok', b: 'failing' });
  expect(topic.series('b')).toMatchObject({
    since: MONDAY + 16 * MINUTE,
    summary: 'Expected a record at least every 15m, and saw no record for 17m.',
  });
  expect(topic.series('b').windows.map(({ state }) => state)).toEqual(['ok', 'failing']);
  topic.send('b');
  topic.run(MINUTE);
  expect(topic.states()).toEqual({ a: 'ok', b: 'ok' });
});

test('a topic that never gets a record waits, and then fails', () => {
  const topic = new Topic({ freshness: { within: '15m' } });
  expect(topic.states()).toEqual({ topic: 'waiting' });
  topic.run(15 * MINUTE, MINUTE);
  expect(topic.states()).toEqual({ topic: 'waiting' });
  topic.run(2 * MINUTE, MINUTE);
  expect(topic.states()).toEqual({ topic: 'failing' });
});

test.each([-1, 0, MONDAY - DAY, MONDAY + 1000 * DAY])(
  'a clock that says %d neither silences its source nor hides that it stopped',
  (timestamp) => {
    const topic = new Topic(alive);
    topic.run(SECOND);
    topic.run(HOUR, MINUTE, () => topic.send('a', 1, { timestamp }));
    expect(topic.states()).toEqual({ a: 'ok' });
    topic.run(16 * MINUTE, MINUTE);
    expect(topic.states()).toEqual({ a: 'failing' });
  },
);

test('a list says which owners must send, even if they never have', () => {
  const topic = withTwoOwners({ ...alive, freshness: { within: '15m', owners: ['a', 'c'] } });
  expect(topic.states()).toEqual({ a: 'ok', c: 'waiting' });
  topic.run(20 * MINUTE, MINUTE, () => topic.send('a'));
  expect(topic.states()).toEqual({ a: 'ok', c: 'failing' });
  expect(topic.monitors.acknowledgeGone(topic.id('c'))).toBe(false);
});

test('an owner that is acknowledged as gone is expected again from its next record', () => {
  const topic = withTwoOwners();
  topic.run(20 * MINUTE, MINUTE, () => topic.send('a'));
  expect(topic.monitors.acknowledgeGone(topic.id('b'))).toBe(true);
  topic.restart();
  expect(topic.states()).toEqual({ a: 'ok' });
  topic.send('b');
  topic.run(20 * MINUTE, MINUTE, () => topic.send('a'));
  expect(topic.states()).toEqual({ a: 'ok', b: 'failing' });
});

test('nobody waits for more records that name no owner', () => {
  const topic = withTwoOwners();
  topic.send('unknown');
  topic.run(MINUTE);
  expect(topic.states()).toEqual({ a: 'ok', b: 'ok' });
});

test('one partition that is not read makes every series behind, and none failing', () => {
  const topic = withTwoOwners();
  for (let minute = 0; minute < 1000; minute++) {
    topic.send('b', 1, { partition: 1 });
    topic.now += MINUTE;
    topic.mark();
    topic.read([0]);
  }
  expect(topic.states()).toEqual({ a: 'behind', b: 'behind' });
  expect(topic.monitors.save().marks.length).toBeLessThan(600);
  topic.read();
  expect(topic.states()).toEqual({ a: 'failing', b: 'ok' });
});

test("after the auditor's own downtime, only an owner that really stopped fails", () => {
  const topic = withTwoOwners();
  const saved = topic.save();
  topic.now += 3 * HOUR;
  topic.send('a', 1, { timestamp: topic.now - 2 * HOUR });
  topic.restart(saved);
  expect(topic.states()).toEqual({ a: 'behind', b: 'behind' });
  topic.run(SECOND);
  expect(topic.states()).toEqual({ a: 'ok', b: 'failing' });
});

test('an outage restarts the clock, but does not excuse a silence from before it', () => {
  const topic = withTwoOwners();
  topic.run(20 * MINUTE, MINUTE, () => topic.send('a'));
  const down = topic.now;
  topic.run(HOUR, MINUTE, () => topic.monitors.outage(down, topic.now + MINUTE));
  topic.run(14 * MINUTE, MINUTE);
  expect(topic.states()).toEqual({ a: 'ok', b: 'failing' });
  topic.run(2 * MINUTE, MINUTE);
  expect(topic.states()).toEqual({ a: 'failing', b: 'failing' });
});

test('outages of a few seconds do not hide a silent source', () => {
  const topic = withTwoOwners();
  topic.run(20 * MINUTE, MINUTE, () => topic.monitors.outage(topic.now, topic.now + 2 * SECOND));
  expect(topic.states()).toEqual({ a: 'failing', b: 'failing' });
});

test('records that were deleted unread do not make their source look silent', () => {
  const topic = withTwoOwners();
  topic.send('a', 5);
  topic.now += HOUR;
  topic.mark();
  topic.monitors.skipTo(0, topic.log[0].length);
  expect(topic.states()).toEqual({ a: 'ok', b: 'ok' });
});

test("an owner that left the log's past days ago is not missed", () => {
  const topic = new Topic(alive);
  topic.send('left');
  topic.now += 5 * DAY;
  topic.send('a');
  topic.run(SECOND);
  expect(topic.states()).toEqual({ a: 'ok' });
});
