import { expect, test } from 'vitest';
import { Script } from './script.ts';

/** The group reads ten offsets, and then so many times skips ten and reads ten. */
function skipping(times: number) {
  const script = new Script(20 * times + 10);
  script.position('resume', 0);
  for (let begin = 0; begin <= 20 * times; begin += 20) {
    script.cover('producer', begin, begin + 10);
    script.cover('consumer', begin, begin + 10);
  }
  script.position('commit', 20 * times + 10);
  script.rounds(times);
  return script.history;
}

test('a group has 50 open findings of a kind on a partition, and then the last one grows', () => {
  const widths = (times: number) => skipping(times).findings.map(({ begin, end }) => end - begin);
  expect(widths(50)).toEqual(Array(50).fill(10));
  expect(widths(51)).toEqual([...Array(49).fill(10), 30]);
});

test('a group keeps 128 ranges on a partition, and then the oldest go', () => {
  const [below, past] = [63, 64].map((times) => skipping(times).groups[0].verdicts);
  expect([below.length, below[0].begin]).toEqual([127, 0]);
  expect([past.length, past[0].begin]).toEqual([128, 10]);
});
