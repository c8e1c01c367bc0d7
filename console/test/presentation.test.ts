import { expect, test } from 'vitest';
import { offsetScale } from '../web/audit/offset-scale.ts';
import { formatBytes, formatShare } from '../web/ui/format.ts';
import { sortRows } from '../web/ui/table-rows.ts';

test('a rate is never rounded to none or to all, and with no records it is unknown', () => {
  const shares = [
    [0, 9],
    [1, 1e9],
    [1, 300],
    [999_999, 1e6],
    [7, 7],
    [0, 0],
  ] as const;
  expect(shares.map(([part, all]) => formatShare(part, all))).toEqual([
    '0%',
    '<0.01%',
    '0.33%',
    '>99.9%',
    '100%',
    '—',
  ]);
});

test('sizes are binary, and an unknown one is not zero', () => {
  expect([0, 1536, 2 ** 40, null].map(formatBytes)).toEqual(['0 B', '1.5 KiB', '1 TiB', '—']);
});

test('one lost offset shows beside a billion good ones', () => {
  const scale = offsetScale([
    { begin: 0, end: 2e9 },
    { begin: 1e9, end: 1e9 + 1 },
  ]);
  expect(scale.get(1e9 + 1)! - scale.get(1e9)!).toBeGreaterThan(1);
});

test('names sort by their numbers, and unknown values come last both ways', () => {
  const column = { title: '', value: (row: string | null) => row };
  expect(sortRows(['t10', null, 't9'], column, false)).toEqual(['t9', 't10', null]);
  expect(sortRows(['t9', null, 't10'], column, true)).toEqual(['t10', 't9', null]);
});
