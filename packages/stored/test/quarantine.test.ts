import { expect, test } from 'vitest';
import { markCounts } from '../src/quarantine.ts';

const ranges = [
  [2, 4],
  [6, 7],
  [9, 10],
];
const entry = { topicId: 'a', from: [0, 11], earlierRules: [], settled: [[], ranges] };

function withheldOffsets(more, record) {
  const offsets = Array.from({ length: 12 }, (_, offset) => offset);
  return offsets.filter((offset) =>
    markCounts({ ...entry, ...more }, { partition: 1, offset, rules: () => [], ...record }),
  );
}

test('settled records stay withheld after a release, and under a later quarantine', () => {
  expect(withheldOffsets({ releasedAt: 1 })).toEqual([2, 3, 6, 9]);
  expect(withheldOffsets({})).toEqual([2, 3, 6, 9, 11]);
});

test.each([{ partition: 0 }, { partition: 2 }, { topicId: 'made again' }])(
  'they say nothing about %j',
  (record) => expect(withheldOffsets({ releasedAt: 1 }, record)).toEqual([]),
);
