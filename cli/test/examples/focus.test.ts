import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseRules } from '@kafka-gatekeeper/rules';
import { failures, linesOf, read, ROOT, summariesOf, verdictsOf } from './check.ts';
import { faultsOf } from './focus-oracle.ts';
import {
  asExported,
  COLUMNS,
  ILL_ADVISED,
  INCOMPLETE,
  MISSPELT,
  SPARSE,
  UNREADABLE,
  usage,
  VALID,
  WRONG,
} from './focus-rows.ts';

const PACK = 'examples/focus';
const VALUES = `${PACK}/focus.yaml`;
const SPELLING = `${PACK}/spelling.yaml`;
const SAMPLE = join(ROOT, '../shared/data/focus/costs.jsonl');

const specOf = (path) => parseRules(read(path), path).rules[0].spec;
const namesOf = (items) => new Set(items.map(({ name }) => name));
const checksOf = (cases) => new Set(cases.map(([check]) => check));

async function expectFailures(rules, cases, convert = (row) => row) {
  const rows = cases.map(([, row]) => convert(row));
  const verdicts = await verdictsOf(rules, rows);
  expect(verdicts.map(failures)).toEqual(cases.map(([check]) => (check ? [check] : [])));
}

const passing = (rows) => rows.map((row) => [undefined, row]);

describe('the FOCUS pack', () => {
  test('passes each kind of charge, also without the columns that a provider may leave out', () =>
    expectFailures(PACK, passing([...VALID, ...SPARSE])));

  test('fails a row with one fault on just that check', () =>
    expectFailures(PACK, [...WRONG, ...INCOMPLETE, ...ILL_ADVISED, ...MISSPELT]));

  test('reports a column that is missing or mistyped once', () =>
    expectFailures(VALUES, UNREADABLE));

  test('gives the same verdicts when every value is text, as in a CSV export', () =>
    expectFailures(VALUES, [...passing(VALID), ...WRONG], asExported));

  test('takes the owner from the tags, then from the sub account, and refuses a repeated tag', async () => {
    const wrong = { ...usage, ListCost: 1 };
    const rows = [
      { ...wrong, Tags: '{"team":"Search "}' },
      { ...wrong, Tags: null },
      { ...wrong, Tags: null, SubAccountName: null },
      { ...usage, Tags: '{"env":"dev","env":"prod"}' },
    ];
    expect(await summariesOf(VALUES, rows)).toEqual([
      'search: list-cost-adds-up',
      'shop: list-cost-adds-up',
      'finops: list-cost-adds-up',
      'shop: value (malformed)',
    ]);
  });

  test('has the 43 columns, and a failing row for each expression', () => {
    const [values, spelling] = [specOf(VALUES), specOf(SPELLING)];
    expect(COLUMNS).toHaveLength(43);
    expect(namesOf(values.fields)).toEqual(new Set(COLUMNS));
    const expressions = ({ fields, checks }) => [...fields, ...checks].filter(({ rule }) => rule);
    expect(namesOf(expressions(values))).toEqual(
      checksOf([...WRONG, ...INCOMPLETE, ...ILL_ADVISED]),
    );
    expect(namesOf(expressions(spelling))).toEqual(checksOf(MISSPELT));
  });

  test('enforces everything but its advice', () => {
    const { fields, checks } = specOf(VALUES);
    const observed = [...fields, ...checks].filter(({ action }) => action === 'Observe');
    expect(namesOf(observed)).toEqual(checksOf(ILL_ADVISED));
  });

  test('has an oracle that finds each planted fault too', () => {
    const found = (row) => faultsOf(JSON.stringify(row), COLUMNS);
    expect(VALID.flatMap(found)).toEqual([]);
    expect(WRONG.map(([, row]) => found(row))).toEqual(WRONG.map(([check]) => [check]));
  });

  test('finds in the real rows what the oracle finds, and what its README says', async (context) => {
    context.skip(!existsSync(SAMPLE), `${SAMPLE} is absent`);
    const lines = linesOf(SAMPLE);
    const found = (await verdictsOf(PACK, lines)).map(({ violations }) =>
      violations.map(({ check }) => check).sort(),
    );
    expect(found).toEqual(lines.map((line) => faultsOf(line, COLUMNS)));

    const tableRows = read(`${PACK}/README.md`).matchAll(/^\| ([\d,]+) \| (`.*?) \|/gm);
    const stated = [...tableRows].flatMap(([, count, checks]) =>
      checks.match(/[\w-]+(?=`)/g).map((check) => [check, Number(count.replace(',', ''))]),
    );
    const counted = [...Map.groupBy(found.flat(), (check) => check)];
    expect(new Map(stated)).toEqual(new Map(counted.map(([check, { length }]) => [check, length])));
  });
});
