/** A rule that is learned from half of the real billing rows is tried on the other half. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needSharedData, SHARED_DATA } from '../../../rules/test/rules.ts';
import { many, shuffled, suggest } from './suggesting.ts';

const SEEDS = Number(process.env.SUGGEST_SEEDS ?? 3);
const halves = (rows) => [rows.slice(0, rows.length / 2), rows.slice(rows.length / 2)];
const alternate = (rows) => [0, 1].map((side) => rows.filter((_, index) => index % 2 === side));
const SPLITS = [
  ['first and second half', halves],
  ['odd and even', alternate],
  ...many(SEEDS, (seed) => [`random ${seed}`, (rows) => halves(shuffled(rows, seed))]),
];
const PLANTED = [
  ['BilledCost', '12.50'],
  ['BilledCost', null],
  ['Id', 'seven'],
  ['ServiceName', 7],
  ['ChargePeriodStart', 'yesterday'],
  ['Tags', 'env=dev'],
  ['BillingAccountId', undefined],
  ['AvailabilityZone', undefined],
  ['BillingCurrency', 'ZZZ'],
  ['BillingCurrency', 'usd'],
  ['BillingCurrency', 'EUR'],
];

test.for(SPLITS)('%s: each passes the other, and finds faults', async ([name, split], context) => {
  needSharedData(context);
  const rows = readFileSync(join(SHARED_DATA, 'focus/costs.jsonl'), 'utf8').trim().split('\n');
  const parts = split(rows);
  for (const [learned, held] of [parts, parts.toReversed()]) {
    const { failing } = await suggest(learned);
    const good = held.filter((row) => failing(row).length === 0);
    if (process.env.SUGGEST_SEEDS) console.log(`${name}: ${good.length} of ${held.length} pass`);
    expect(good.length / held.length).toBeGreaterThanOrEqual(0.97);
    for (const [index, [field, value]] of PLANTED.entries()) {
      expect(failing({ ...JSON.parse(good[index * 40]), [field]: value })).toEqual([field]);
    }
  }
});
