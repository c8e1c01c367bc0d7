import { expect, test } from 'vitest';
import { withoutFieldValues } from '../src/view.ts';
import { DAY, HOUR, MINUTE, SECOND, Topic } from './topic.ts';

const usual = { per: 'owner', outlier: { field: 'cost', factor: 100 } };

function taught(monitor = usual) {
  const topic = new Topic(monitor);
  topic.send('large', 100, { cost: '4096' });
  topic.send('small', 100, { cost: '2' });
  topic.run(SECOND);
  return topic;
}

function after(topic, owner, cost, count = 1) {
  topic.send(owner, count, { cost });
  topic.run(MINUTE);
  return topic.states()[owner];
}

test.each(['2001', '-2001'])('%s is an outlier for the small owner alone', (cost) => {
  const topic = taught();
  expect(after(topic, 'large', cost)).toBe('ok');
  expect(after(topic, 'small', cost)).toBe('failing');
  const series = topic.series('small');
  expect(series).toMatchObject({
    summary:
      'Expected cost to be at most 100 times its usual high value, and saw 1 value of up to 1,000 times.',
    expected: { max: 200 },
    seen: { value: 2001 },
    offsets: [{ partition: 0, begin: 201, end: 202 }],
    windows: [{ value: 2001, max: 200, state: 'failing' }],
  });
  expect(JSON.stringify(withoutFieldValues(series))).not.toMatch(/2,?001/);
  topic.run(20 * MINUTE, MINUTE);
  expect(topic.states()).toEqual({ small: 'ok', large: 'ok' });
});

test("against the whole topic, an outlier is still its record's owner's", () => {
  const topic = taught({ ...usual, per: 'topic' });
  after(topic, 'small', '5000000');
  expect(topic.states()).toEqual({ small: 'failing' });
  expect(topic.series(null)).toMatchObject({ owner: 'small', state: 'failing' });
});

test('it waits for enough values, and zeros are not among them', () => {
  const topic = new Topic(usual);
  topic.send('a', 1000, { cost: '0' });
  expect(after(topic, 'a', '1', 48)).toBe('waiting');
  expect(after(topic, 'a', '1000000')).toBe('waiting');
  expect(after(topic, 'a', '1')).toBe('ok');
  // The large value in its history has not raised the limit.
  expect(after(topic, 'a', '1000')).toBe('failing');
});

test('a flood of outliers does not become the usual, unless it comes on three days', () => {
  const topic = taught();
  const states = [];
  for (let day = 0; day < 4; day++) {
    states.push(after(topic, 'small', '2000', 500));
    topic.run(DAY, HOUR);
    topic.restart();
  }
  expect(states).toEqual(['failing', 'failing', 'failing', 'ok']);
});

test('values over many orders of magnitude keep the sketch small and its top right', () => {
  const topic = new Topic(usual);
  for (let step = 0; step < 5000; step++)
    topic.send('a', 1, { cost: String(10 ** (3 - step / 100)) });
  topic.run(SECOND);
  expect(topic.series('a').expected.max / 100).toBeGreaterThan(850);
  expect(topic.series('a').expected.max / 100).toBeLessThan(1200);
  expect(JSON.stringify(topic.monitors.save()).length).toBeLessThan(2000);
});

test('an outlier from days before the monitor began raises nothing', () => {
  const topic = new Topic(usual);
  topic.send('a', 100, { cost: '1' });
  topic.send('a', 1, { cost: '1000' });
  topic.run(3 * DAY);
  expect(topic.states()).toEqual({ a: 'ok' });
});

test('an owner that has sent nothing for over a week is forgotten', () => {
  const topic = taught();
  topic.run(9 * DAY, DAY);
  expect(topic.states()).toEqual({ topic: 'waiting' });
  expect(topic.budget.usedBytes).toBe(0);
});
