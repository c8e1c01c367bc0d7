import { expect, test } from 'vitest';
import { simulateMonth } from './monitors/month.ts';

test('small owners raise no alarm in their first nine days', () => {
  const outcome = simulateMonth({ seed: 1, owners: 20, perHour: [1, 60], days: 9 });
  expect(outcome.judged).toBeGreaterThan(55);
  expect(outcome.falseAlarms).toEqual([]);
});

test('each planted fault alerts its own owner, and no other', () => {
  const outcome = simulateMonth({ seed: 1, owners: 6, perHour: [600, 800], days: 11 });
  // A halving of fewer records can be within their noise.
  expect(outcome.planted.find(({ fault }) => fault === 'halved').perHour).toBeGreaterThan(300);
  expect(outcome.falseAlarms).toEqual([]);
  expect(outcome.bystanders).toEqual([]);
  const caughtBy = Object.fromEntries(outcome.planted.map((each) => [each.fault, each.caughtBy]));
  expect(caughtBy).toEqual({
    stopped: expect.arrayContaining(['alive', 'volume']),
    halved: expect.arrayContaining(['volume']),
    'sent twice': expect.arrayContaining(['once']),
    'cost x1000': expect.arrayContaining(['usual', 'spend']),
  });
});
