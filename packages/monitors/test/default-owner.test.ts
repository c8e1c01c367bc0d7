import { describe, expect, test } from 'vitest';
import { DAY, HOUR, Topic } from './topic.ts';

const spec = { owner: { key: 'team', default: 'finops' } };
const UNNAMED = { defaulted: true };

/** Returns the owners that failed at any time. */
function live(topic, ms, send) {
  const failed = new Set();
  for (const end = topic.now + ms; topic.now < end;) {
    topic.run(HOUR, HOUR, send);
    for (const [owner, state] of Object.entries(topic.states())) {
      if (state === 'failing') failed.add(owner);
    }
  }
  return [...failed];
}

describe.each([
  ['freshness', { freshness: { within: '2h' } }],
  ['min', { volume: { window: '1h', min: 50 } }],
  ['change', { volume: { window: '1h', change: 0.5 } }],
])('%s', (_, monitor) => {
  const open = () => new Topic({ per: 'owner', ...monitor }, { spec });

  test.each(['before', 'after'])('records with no owner, %s others, page nobody', (order) => {
    const topic = open();
    const named = () => topic.send('a', 100);
    if (order === 'after') live(topic, HOUR, named);
    topic.send('finops', 1, UNNAMED);
    expect(live(topic, 2 * DAY, named)).toEqual([]);
    topic.restart();
    topic.send('finops', 1000, UNNAMED);
    expect(live(topic, 3 * DAY, named)).toEqual([]);
  });

  test('the default owner is watched if no record names an owner', () => {
    const topic = open();
    expect(live(topic, 2 * DAY, () => topic.send('finops', 100, UNNAMED))).toEqual([]);
    topic.restart();
    expect(live(topic, 3 * HOUR)).toEqual(['finops']);
  });

  test('the default owner is watched from the first record that names it', () => {
    const topic = open();
    const sendAs =
      (...owners) =>
      () =>
        owners.forEach((owner) => topic.send(owner, 100));
    topic.send('finops', 1, UNNAMED);
    live(topic, DAY, sendAs('a'));
    expect(live(topic, 2 * DAY, sendAs('a', 'finops'))).toEqual([]);
    topic.restart();
    expect(live(topic, 3 * HOUR, sendAs('a'))).toEqual(['finops']);
  });
});

test('records with no owner are still held to max', () => {
  const topic = new Topic({ per: 'owner', volume: { window: '1h', max: 10 } }, { spec });
  topic.send('a');
  topic.send('finops', 11, UNNAMED);
  expect(live(topic, HOUR)).toEqual(['finops']);
});
