import { expect, test } from 'vitest';
import { ruleSetOf } from './rules.ts';

const fields = [
  { name: 'id', type: 'string' },
  { name: 'total', type: 'decimal' },
  { name: 'items', type: 'list' },
  { name: 'items[].price', type: 'decimal' },
];

function problemsOf(...monitors) {
  const named = monitors.map((each) => ({ name: 'm', ...each }));
  try {
    ruleSetOf({ fields, owner: { key: 'team', ignoreCase: true }, monitors: named });
    return [];
  } catch (error) {
    return error.problems.map(({ field, message }) => `${field}: ${message}`);
  }
}

test.each([
  { freshness: { within: '2s', owners: ['payments'] }, per: 'owner' },
  { volume: { window: '7s', min: 5, max: 5 } },
  { volume: { window: '5s', change: 0.5, zone: 'Asia/Kolkata' } },
  { sum: { field: 'total', window: '7d', min: -10, change: 2 } },
  { unique: { fields: ['id', 'items'], window: '24h' } },
  { unique: { fields: ['not.declared'], window: '24h' } },
  { outlier: { field: 'total', factor: 100 } },
])('%j loads', (monitor) => {
  expect(problemsOf(monitor)).toEqual([]);
});

test.each([
  [{}, ': set one of freshness, volume, sum, unique, outlier'],
  [{ freshness: { within: '1m' }, volume: { window: '1m', min: 1 } }, ': has freshness and volume'],
  [{ freshness: { within: '32d' } }, '.freshness.within: must be at most 31d'],
  [{ freshness: { within: '1m', owners: ['a'] } }, '.freshness.owners: needs per: owner'],
  [
    { freshness: { within: '1m', owners: ['Pay'] }, per: 'owner' },
    '.freshness.owners[0]: no record',
  ],
  [{ volume: { window: '1h' } }, '.volume: set min, max or change'],
  [{ volume: { window: '1h', min: 2, max: 1 } }, '.volume.min: must be at most max (1)'],
  [{ volume: { window: '1h', max: -1 } }, '.volume.max: counts records'],
  [
    { volume: { window: '1h', change: 30 } },
    '.volume.change: is a ratio and must be under 10. For 30%, write 0.3',
  ],
  [{ volume: { window: '7h', change: 1 } }, '.volume.window: must divide a day'],
  [{ volume: { window: '1h', change: 1, zone: 'Paris' } }, '.volume.zone: must be a time zone'],
  [{ volume: { window: '1h', min: 1, zone: 'UTC' } }, '.volume.zone: has no effect'],
  [
    { sum: { field: 'totl', window: '1h', min: 1 } },
    '.sum.field: "totl" is not declared in spec.fields. Did you mean "total"?',
  ],
  [
    { sum: { field: 'items[].price', window: '1h', min: 1 } },
    '.sum.field: "items[].price" is inside',
  ],
  [{ outlier: { field: 'id', factor: 2 } }, '.outlier.field: "id" must be an int'],
  [{ unique: { fields: ['id', 'id'], window: '1h' } }, '.unique.fields[1]: "id" is listed twice'],
  [
    { unique: { fields: ['items[].id'], window: '1h' } },
    '.unique.fields[0]: "items[].id" is inside',
  ],
])('%j is refused', (monitor, problem) => {
  expect(problemsOf(monitor)).toEqual([expect.stringContaining(`spec.monitors[0]${problem}`)]);
});

test('a monitor for each owner needs a rule that has owners', () => {
  const monitors = [{ name: 'm', per: 'owner', freshness: { within: '1m' } }];
  expect(() => ruleSetOf({ fields, monitors })).toThrow(/monitors\[0\]\.per.*no spec\.owner/);
});

test('two monitors cannot share a name', () => {
  const monitor = { freshness: { within: '1m' } };
  expect(problemsOf(monitor, monitor)).toEqual([
    expect.stringContaining('spec.monitors[1].name: another monitor is named "m"'),
  ]);
});
