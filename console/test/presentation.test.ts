import { expect, test } from 'vitest';
import { offsetScale } from '../web/audit/offset-scale.ts';
import { formatBand } from '../web/monitors/kinds.ts';
import { valueAxis } from '../web/monitors/value-axis.ts';
import { formatBytes, formatDuration, formatExactDuration, formatShare } from '../web/ui/format.ts';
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

test('no part of a duration that was set is rounded away', () => {
  expect([5_400_000, 604_800_000, 90_061_001].map(formatExactDuration)).toEqual([
    '1 h 30 min',
    '7 days',
    '1 day 1 h 1 min 1 s 1 ms',
  ]);
  expect(formatDuration(5_412_000)).toBe('1 h 30 min');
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

const windowsOf = (values: number[], min: number | null = null, max: number | null = null) =>
  values.map((value, start) => ({ start, end: start + 1, value, min, max, state: 'ok' as const }));

test('a band still shows beside a total that is a thousand times too high', () => {
  const { heightOf } = valueAxis('sum', windowsOf([100, 110, 0, -20, 100_000], 50, 150));
  expect(heightOf(150) - heightOf(50)).toBeGreaterThan(0.05);
});

test.for([[[0]], [[-5, -9]], [[-5, -5, -9000]], [[0.002, 0.001, 7]], [[1, 1, 1e30]]])(
  'the axis has a place for each of %j',
  ([values]) => {
    const { heightOf, ticks } = valueAxis('sum', windowsOf(values!));
    for (const value of [...values!, ...ticks.map((tick) => tick.value)]) {
      expect(heightOf(value)).toBeGreaterThanOrEqual(0);
      expect(heightOf(value)).toBeLessThanOrEqual(1);
    }
    expect(ticks.length).toBeGreaterThan(1);
    expect(ticks.length).toBeLessThan(12);
  },
);

test('an axis counts whole records, and silence in round units of time', () => {
  const labels = (...args: Parameters<typeof valueAxis>) =>
    valueAxis(...args).ticks.map(({ label }) => label);
  expect(labels('unique', windowsOf([0, 0], null, 0))).toEqual(['0', '1']);
  expect(labels('freshness', windowsOf([1000], null, 900_000))).toContain('15 min');
});

test('a band is put in words, and a small amount is not rounded to zero', () => {
  const bands = [
    { min: 0.00012, max: 1234.567 },
    { min: 5, max: null },
    { min: null, max: 0 },
    { min: null, max: null },
  ];
  expect(bands.map((band) => formatBand('sum', band))).toEqual([
    '0.00012 to 1,234.57',
    'at least 5',
    '0',
    '—',
  ]);
  expect(formatBand('freshness', { min: null, max: 5_400_000 })).toBe('at most 90 min');
});
