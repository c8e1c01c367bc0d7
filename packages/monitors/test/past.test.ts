import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, MONDAY, SECOND, Topic } from './topic.ts';

const FIRST_LOOK = MONDAY + 3 * DAY + 9 * HOUR + 40 * MINUTE;

/** Monitors a topic whose owners have been sending. Each gives its lag, and its rate a minute. */
function monitorLate(owners) {
  const topic = new Topic({ per: 'owner', volume: { window: '1h', change: 0.5 } });
  const send = () => {
    for (const [owner, { lag = 0, rate = () => 10 }] of Object.entries(owners)) {
      const timestamp = topic.now - lag;
      if (timestamp >= MONDAY) topic.send(owner, rate(timestamp), { timestamp });
    }
  };
  for (; topic.now < FIRST_LOOK; topic.now += MINUTE) send();
  topic.run(SECOND);
  const failuresIn = (ms) => {
    const failed = new Set();
    for (const end = topic.now + ms; topic.now < end; topic.run(MINUTE, MINUTE, send)) {
      for (const { owner, state } of topic.monitors.view(topic.now)) {
        if (state === 'failing') failed.add(owner);
      }
    }
    return [...failed];
  };
  return { topic, failuresIn };
}

test.each([25, 40, 70, 120, 1500])('timestamps %d minutes back raise nothing', (minutes) => {
  const { topic, failuresIn } = monitorLate({ late: { lag: minutes * MINUTE }, prompt: {} });
  expect(topic.states().prompt).toBe('ok');
  topic.restart();
  expect(failuresIn(4 * HOUR)).toEqual([]);
  expect(topic.series('late').windows.filter(({ state }) => state === 'failing')).toEqual([]);
});

test('a daily rhythm is not compared with a past that its timestamps have shifted', () => {
  const rate = (time) => (time % DAY >= 9 * HOUR && time % DAY < 17 * HOUR ? 10 : 3);
  expect(monitorLate({ late: { lag: 2 * HOUR, rate } }).failuresIn(12 * HOUR)).toEqual([]);
});

test('a last window that really was halved fails at once', () => {
  const rate = (time) => (time >= FIRST_LOOK - 100 * MINUTE ? 5 : 10);
  const { topic } = monitorLate({ halved: { rate }, steady: {} });
  expect(topic.states()).toEqual({ halved: 'failing', steady: 'ok' });
});

test('so does that of a source that sends once, at the start of each window', () => {
  const batch = (time) => (time >= FIRST_LOOK - 2 * HOUR ? 300 : 600);
  const rate = (time) => (time % HOUR === 0 && time < FIRST_LOOK - HOUR ? batch(time) : 0);
  expect(monitorLate({ halved: { rate } }).topic.states()).toEqual({ halved: 'failing' });
});

test.each([
  [900, 'failing'],
  [9000, 'waiting'],
])("with %d of a week's records stamped before the past, a halved hour is %s", (strays, state) => {
  const topic = new Topic({ volume: { window: '1h', change: 0.3 } });
  topic.send('a', strays, { timestamp: MONDAY - HOUR });
  const end = MONDAY + 8 * DAY;
  for (; topic.now < end; topic.now += MINUTE) topic.send('a', topic.now < end - HOUR ? 6 : 3);
  topic.run(SECOND);
  expect(topic.states()).toEqual({ topic: state });
});

test('a source that had stopped fails with the first window that is seen whole', () => {
  const rate = (time) => (time < FIRST_LOOK - 2 * HOUR ? 10 : 0);
  expect(monitorLate({ stopped: { rate } }).failuresIn(90 * MINUTE)).toEqual(['stopped']);
});
