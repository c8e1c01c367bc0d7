import { expect, test } from 'vitest';
import { Script } from './script.ts';

/** The group has read [0, 30), and has been reset to 10. */
function rewound() {
  const script = new Script();
  script.cover('producer', 0, 30);
  script.position('resume', -1);
  script.cover('consumer', 0, 30);
  script.position('commit', 30);
  script.position('reset', 10);
  script.rounds();
  return script;
}

/** So that everything before them is ripe when the log reader next comes round. */
function flushTwice(script: Script) {
  for (const _ of [1, 2])
    script.send('a', { kind: 'flush', interval_ms: 5000, topics: ['billing'] });
}

test.for<[string, (script: Script) => unknown]>([
  ['a poll has seen it move on', (script) => script.poll(() => {}, [['warehouse', 45]])],
  ['it is back where it was', (script) => script.position('commit', 30)],
])('a report of where a rewound group resumed is no bypass, though %s', async ([, moveOn]) => {
  const script = rewound();
  flushTwice(script);
  const resumed = ++script.time;
  await moveOn(script);
  for (const _ of [1, 2]) script.send('reader', { kind: 'round' });
  script.position('resume', 10, { times: [resumed] });
  script.position('reset', 45);
  expect(script.rounds()).toBe('0-30 complete, 30-45 reset');
});

test('the commits of a replay are forgotten once it has caught up', () => {
  const script = rewound();
  for (const offset of [15, 20, 30]) script.position('commit', offset);
  script.rounds();
  expect(script.history.groups[0].commits.filter(({ offset }) => offset < 30)).toEqual([]);
});

test('a bypass counts though a poll saw the reset that undid it before its report came', async () => {
  const script = new Script();
  script.cover('producer', 0, 30);
  await script.poll(() => {}, [['warehouse', 0]]);
  script.rounds();
  const [resumed, reset] = [++script.time, ++script.time];
  await script.poll(() => {}, [['warehouse', 10]]);
  script.rounds(1);
  script.position('resume', 30, { times: [resumed] });
  script.position('reset', 10, { times: [reset] });
  script.rounds(1);

  script.flushing.clear();
  expect(script.rounds(2)).toBe('');
  flushTwice(script);
  expect(script.rounds(2)).toBe('0-30 bypass');
});
