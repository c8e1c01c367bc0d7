import { expect, test } from 'vitest';
import { lagOf } from '../server/cluster/lag.ts';

const at = (partition: number, committed: number | null, start: number | null, end: number) => {
  return { topic: 't', partition, committed, startOffset: start, endOffset: end };
};

test('assigned partitions with no commit have a row, and the total says what it leaves out', () => {
  expect(lagOf([at(0, 10, 0, 10), at(1, null, 0, 100), at(2, null, 20, 70)])).toMatchObject({
    offsets: [{ lag: 0 }, { lag: null }, { lag: null }],
    lag: 0,
    uncommitted: { partitions: 2, offsets: 150 },
  });
});

test('deleted records are expired, and not lag', () => {
  expect(lagOf([at(0, 5, 100, 100)])).toMatchObject({ lag: 0, expired: 95 });
  expect(lagOf([at(0, 5, 60, 100)])).toMatchObject({ lag: 40, expired: 55 });
});

test('a total is unknown if a part of it is', () => {
  expect(lagOf([at(0, 5, 0, 9), at(1, 5, null, 9)])).toMatchObject({ lag: null, expired: null });
  expect(lagOf(null)).toMatchObject({ offsets: null, lag: null });
});
