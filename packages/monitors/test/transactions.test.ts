import { expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND, Topic } from './topic.ts';

const STEP = 10 * SECOND;

/**
 * Each producer sends for `live` all the time, and commits every `periodMs`, each at its own phase.
 * Returns the states that `live` and `dead` went through.
 */
function statesUnder(phases, periodMs) {
  const topic = new Topic({ per: 'owner', freshness: { within: '10m' } });
  topic.send('live');
  topic.send('dead');
  topic.run(STEP);
  const openAt = phases.map(() => topic.log[0].length);
  const states = { live: [], dead: [] };
  for (let time = 0; time < 2 * HOUR; time += STEP) {
    for (const [producer, phase] of phases.entries()) {
      if (time % periodMs === phase) openAt[producer] = topic.log[0].length;
      topic.send('live');
    }
    topic.stableTo[0] = Math.min(...openAt);
    topic.run(STEP);
    for (const [owner, state] of Object.entries(topic.states())) {
      if (states[owner].at(-1) !== state) states[owner].push(state);
    }
  }
  return states;
}

test.each([
  ['one producer that commits every 3 minutes', [0], 3 * MINUTE],
  ['two such producers in turn', [0, 90 * SECOND], 3 * MINUTE],
  ['transactions of 15 minutes', [0, 7 * MINUTE], 15 * MINUTE],
])('with %s, a dead owner fails once and nothing is behind', (_, phases, periodMs) => {
  expect(statesUnder(phases, periodMs)).toEqual({ live: ['ok'], dead: ['ok', 'failing'] });
});

test('a verdict says how old it is, and a transaction that hangs makes the topic behind', () => {
  const topic = new Topic({ freshness: { within: '5m' } });
  topic.send('a');
  topic.run(MINUTE);
  topic.stableTo[0] = 1;
  topic.send('a');
  topic.run(15 * MINUTE, MINUTE);
  expect(topic.series().state).toBe('ok');
  expect(topic.series().summary).toMatch(/read up to 15m ago/);
  topic.run(2 * MINUTE, MINUTE);
  expect(topic.series().state).toBe('behind');
});

test('a duplicate in a long transaction is shown for its whole time after the commit', () => {
  const topic = new Topic({ unique: { fields: ['id'], window: '1h' } });
  topic.send('a', 2, { id: 'x' });
  topic.stableTo = [0, 0];
  topic.send('a', 1, { id: 'y', partition: 1 });
  topic.run(14 * MINUTE, MINUTE);
  topic.stableTo = [Infinity, 0];
  topic.read();
  topic.stableTo = [Infinity, Infinity];
  topic.run(14 * MINUTE, MINUTE);
  expect(topic.states()).toEqual({ a: 'failing' });
});
