import { describe, expect, test } from 'vitest';
import { withoutFieldValues } from '../src/view.ts';
import { DAY, HOUR, MINUTE, MONDAY, SECOND, Topic } from './topic.ts';

const totals = (series) => series.windows.map(({ value }) => value);

describe('fixed bounds', () => {
  const volume = { per: 'owner', volume: { window: '1h', min: 10, max: 20 } };

  function steady(monitor = volume) {
    const topic = new Topic(monitor);
    topic.run(2 * HOUR, 5 * MINUTE, () => topic.send('a'));
    return topic;
  }

  test.each([
    [0, 'failing'],
    [9, 'failing'],
    [10, 'ok'],
    [20, 'ok'],
    [21, 'failing'],
  ])('%d records are %s', (count, state) => {
    const topic = steady();
    topic.send('a', count);
    topic.run(HOUR, MINUTE);
    expect(topic.states()).toEqual({ a: state });
  });

  test('a failure says what was expected, what was seen, and where', () => {
    const topic = steady();
    topic.run(MINUTE);
    topic.send('a', 30, { partition: 1 });
    topic.run(59 * MINUTE, MINUTE);
    const { summary, since, offsets } = topic.series('a');
    expect(summary).toBe('Expected 10 to 20 records in 1h, and saw 30 records.');
    expect(since).toBe(MONDAY + 3 * HOUR);
    expect(offsets).toEqual([{ partition: 1, begin: 0, end: 30 }]);
  });

  test('the window in which the monitor began is not judged', () => {
    const topic = new Topic({ volume: volume.volume }, { start: MONDAY + 50 * MINUTE });
    topic.run(10 * MINUTE, 5 * MINUTE, () => topic.send('a'));
    expect(topic.states()).toEqual({ topic: 'waiting' });
    topic.run(HOUR, MINUTE);
    expect(topic.states()).toEqual({ topic: 'failing' });
  });

  test("a new owner's first window can be too high, but not too low", () => {
    const topic = steady();
    topic.send('few', 1);
    topic.send('many', 21);
    topic.run(HOUR, 5 * MINUTE, () => topic.send('a'));
    expect(topic.states()).toEqual({ a: 'ok', few: 'waiting', many: 'failing' });
  });

  test('no minimum is asked of the records that name no owner', () => {
    const topic = steady();
    topic.send('unknown');
    topic.run(2 * HOUR, 5 * MINUTE, () => topic.send('a'));
    expect(topic.states()).toEqual({ a: 'ok', unknown: 'ok' });
  });

  test('a record counts when it came, whatever its timestamp says', () => {
    const topic = steady();
    const clocks = [-1, MONDAY - 400 * DAY, MONDAY + 400 * DAY];
    topic.run(HOUR, 12 * MINUTE, () => {
      for (const timestamp of clocks) topic.send('a', 1, { timestamp });
    });
    expect(totals(topic.series('a'))).toEqual([12, 12, 15]);
  });

  test('after downtime, timestamps put records in their windows, unless they cannot be true', () => {
    const topic = steady();
    topic.run(2 * HOUR, 5 * MINUTE, () => ['a', 'slow'].forEach((owner) => topic.send(owner)));
    for (let step = 0; step < 36; step++, topic.now += 5 * MINUTE) {
      topic.send('a');
      topic.send('slow', 1, { timestamp: topic.now - 2 * HOUR });
    }
    topic.restart();
    topic.run(SECOND);
    expect(totals(topic.series('a')).slice(-3)).toEqual([12, 12, 12]);
    expect(totals(topic.series('slow')).slice(-3)).toEqual([null, null, null]);
    expect(topic.states()).toEqual({ a: 'ok', slow: 'waiting' });
  });

  test('after downtime, a failure has the offsets of its own window', () => {
    const topic = steady();
    for (const count of [15, 15, 30, 5]) {
      topic.send('a', count, { partition: 1 });
      topic.now += count === 5 ? MINUTE : HOUR;
    }
    topic.run(SECOND);
    expect(topic.series('a').offsets).toEqual([{ partition: 1, begin: 30, end: 60 }]);
  });

  test('neither the window of an outage nor the backlog after it is judged', () => {
    const topic = steady();
    topic.monitors.outage(topic.now + 10 * MINUTE, topic.now + HOUR);
    topic.run(HOUR, MINUTE);
    topic.send('a', 12);
    topic.run(2 * HOUR, 5 * MINUTE, () => topic.send('a'));
    const states = topic.series('a').windows.map(({ state }) => state);
    expect(states.slice(-3)).toEqual(['unjudged', 'unjudged', 'ok']);
  });

  test('windows of seconds go on after a month of downtime', () => {
    const topic = new Topic({ volume: { window: '2s', min: 1 } });
    topic.run(10 * SECOND, SECOND, () => topic.send('a'));
    topic.run(30 * DAY);
    topic.run(4 * SECOND, SECOND, () => topic.send('a'));
    expect(totals(topic.series()).slice(-3)).toEqual([0, 2, 2]);
  });
});

describe('sums', () => {
  function summed(bounds, costs) {
    const topic = new Topic({ sum: { field: 'cost', window: '1h', ...bounds } });
    topic.run(HOUR, MINUTE);
    for (const cost of costs) topic.send('a', 1, { cost });
    topic.run(MINUTE);
    topic.restart();
    topic.run(59 * MINUTE, MINUTE);
    return topic.series();
  }

  test('are exact', () => {
    expect(summed({ max: 0.3 }, ['0.1', '0.2']).state).toBe('ok');
    expect(summed({ max: 0.3 }, ['0.1', '0.2', '1e-30']).state).toBe('failing');
    const large = ['123456789012345678901234567890.01', '-123456789012345678901234567890'];
    expect(summed({ min: 0 }, large).seen.text).toBe('a sum of 0.01');
  });

  test('survive values that are absent or absurd', () => {
    const series = summed({ max: 10 }, [undefined, 'NaN', '1e-999999', '1e999999', 'Infinity']);
    expect(series.state).toBe('failing');
  });

  test('are shown only to those who may see records', () => {
    const series = summed({ max: 10 }, ['4321.5']);
    expect(series.seen).toEqual({ value: 4321.5, text: 'a sum of 4,321.5' });
    expect(series.summary).toBe('Expected the sum of cost in 1h to be at most 10, and saw more.');
    expect(JSON.stringify(withoutFieldValues(series))).not.toMatch(/4,?321/);
  });
});

describe('change', () => {
  const change = { volume: { window: '1h', change: 0.5 } };
  const isWeekend = (time) => [0, 6].includes(new Date(time).getUTCDay());

  /** Sends `perHour(time)` records each hour, and returns the hours that failed. */
  function live(topic, ms, perHour, fields = () => ({})) {
    const failed = [];
    for (const end = topic.now + ms; topic.now < end;) {
      const time = topic.now;
      topic.send('a', perHour(time), fields(time));
      topic.run(HOUR);
      if (topic.states().topic === 'failing') failed.push((time - MONDAY) / HOUR);
    }
    return failed;
  }

  test('waits for history, and says so', () => {
    const topic = new Topic(change);
    live(topic, DAY, () => 200);
    expect(topic.series()).toMatchObject({ state: 'waiting', expected: null });
    expect(topic.series().summary).toMatch(/no window of a day or a week before/);
  });

  test.each([
    [0, 'failing'],
    [200, 'failing'],
    [280, 'ok'],
    [580, 'ok'],
    [800, 'failing'],
  ])('against 400 a week before, %d records are %s', (count, state) => {
    const topic = new Topic(change);
    live(topic, 8 * DAY, () => 400);
    live(topic, HOUR, () => count);
    expect(topic.series().state).toBe(state);
    expect(topic.series().expected.text).toContain('(400 a week before)');
  });

  test('goes by the day before in the first week', () => {
    const topic = new Topic(change);
    live(topic, 2 * DAY, () => 400);
    live(topic, HOUR, () => 200);
    expect(topic.series().state).toBe('failing');
    expect(topic.series().expected.text).toContain('(400 a day before)');
  });

  test.each([-8, 0, 12])(
    'the first weekend and Monday raise nothing, %d hours from UTC',
    (hours) => {
      const topic = new Topic(change, { start: MONDAY + 2 * DAY });
      const perHour = (time) => (isWeekend(time + hours * HOUR) ? 40 : 200);
      expect(live(topic, 10 * DAY, perHour)).toEqual([]);
    },
  );

  test.each([
    ['the first week', 2 * 24 + 9, 0],
    ['a later week', 8 * 24 + 9, 0],
    ['a later week, upwards', 8 * 24 + 9, 900],
  ])('an incident in %s is not repeated as an alarm', (_, hour, count) => {
    const perHour = (time) => (time === MONDAY + hour * HOUR ? count : 150);
    expect(live(new Topic(change), 23 * DAY, perHour)).toEqual([hour]);
  });

  test('a lasting change fails for a week, and is then the usual', () => {
    const topic = new Topic(change);
    live(topic, 15 * DAY, () => 200);
    expect(live(topic, 7 * DAY, () => 90)).toHaveLength(7 * 24);
    expect(live(topic, DAY, () => 90)).toEqual([]);
  });

  test('a small window may halve or double by chance', () => {
    const topic = new Topic(change);
    live(topic, 8 * DAY, () => 8);
    expect(live(topic, 4 * HOUR, (time) => [4, 16, 0, 20][(time / HOUR) % 4])).toEqual([]);
  });

  test('a nightly batch that stays away fails, and the empty hours do not', () => {
    const topic = new Topic(change);
    const nightly = (time) => (time % DAY === 2 * HOUR ? 1000 + ((time / HOUR) % 7) * 10 : 0);
    expect(live(topic, 15 * DAY, nightly)).toEqual([]);
    expect(live(topic, DAY, () => 0)).toEqual([15 * 24 + 2]);
  });

  test('with a zone, summer time raises nothing', () => {
    const summer = Date.UTC(2026, 2, 29, 1);
    const office = (time) => {
      const hour = ((time % DAY) / HOUR + (time >= summer ? 2 : 1)) % 24;
      return hour >= 9 && hour < 17 ? 300 : 20;
    };
    const failures = (zone) => {
      const topic = new Topic({ volume: { ...change.volume, zone } }, { start: summer - 15 * DAY });
      return live(topic, 18 * DAY, office).length;
    };
    expect(failures('Europe/Paris')).toBe(0);
    expect(failures(undefined)).toBeGreaterThan(0);
  });

  test("the log's past is history at once", () => {
    const topic = new Topic(change);
    for (; topic.now < MONDAY + 8 * DAY; topic.now += HOUR) {
      for (const partition of [0, 1]) topic.send('a', 200, { partition });
    }
    topic.run(SECOND);
    expect(topic.states()).toEqual({ topic: 'ok' });
    topic.run(HOUR);
    expect(topic.states()).toEqual({ topic: 'failing' });
  });

  test.each([
    ['doubled prices', (topic) => topic.send('a', 168, { cost: '26' })],
    [
      'one cost that is 1,000 times too high',
      (topic) =>
        ['13000', ...Array(167).fill('13')].forEach((cost) => topic.send('a', 1, { cost })),
    ],
  ])('a sum with %s does not widen its own band', (_, sendWrong) => {
    const topic = new Topic({ sum: { field: 'cost', window: '1h', change: 0.4 } });
    topic.run(8 * DAY, HOUR, () => topic.send('a', 168, { cost: '13' }));
    topic.run(HOUR, HOUR, () => sendWrong(topic));
    expect(topic.series().state).toBe('failing');
    expect(topic.series().expected.max).toBeCloseTo(
      168 * 13 * 1.4 + 2 * 13 * Math.sqrt(2 * 168),
      -1,
    );
  });

  test.each(['1', '-1'])(
    'in a sum of %ss, a large value is noise where there have been such, and x1000 is not',
    (cost) => {
      const topic = new Topic({ sum: { field: 'cost', window: '1h', change: 0.5 } });
      const usual = (ms) =>
        live(
          topic,
          ms,
          () => 10,
          () => ({ cost }),
        );
      topic.send('a', 1, { cost: `${cost}0` });
      usual(8 * DAY);
      topic.send('a', 1, { cost: `${cost}00` });
      expect(usual(HOUR)).toEqual([]);
      expect(
        live(
          topic,
          3 * HOUR,
          () => 10,
          () => ({ cost: `${cost}000` }),
        ),
      ).toHaveLength(3);
      expect(topic.series().summary).toBe(
        'Expected the sum of cost in 1h to be within a factor of 1.5 of that a week before, and saw 1,000 times that.',
      );
    },
  );
});
