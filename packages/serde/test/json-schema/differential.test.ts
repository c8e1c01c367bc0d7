import { Validator } from '@cfworker/json-schema';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { checker, DRAFTS } from './checking.ts';
import { schemas, taggedSchemas, values } from './generate.ts';

const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.JSON_SCHEMAS ?? 200);

function expectAgreement(draft, generated, records) {
  const verdicts = { true: 0, false: 0 };
  for (const schema of generated) {
    const oracle = new Validator(JSON.parse(JSON.stringify(schema)), draft);
    const findFault = checker({ $schema: DRAFTS[draft], ...schema });
    for (const record of records) {
      const { valid } = oracle.validate(record);
      const fault = findFault(JSON.stringify(record));
      if (valid !== (fault === undefined)) expect.fail(JSON.stringify({ schema, record, fault }));
      verdicts[valid]++;
    }
  }
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(2000);
}

test.each(['7', '2019-09', '2020-12'])('draft %s agrees with another library', async (draft) => {
  const records = await fc.sample(values(), { seed, numRuns: 60 });
  expectAgreement(draft, await fc.sample(schemas(draft), { seed, numRuns }), records);
});

test('alternatives that are picked by their tags agree with another library', async () => {
  const records = await fc.sample(values(1), { seed, numRuns: 60 });
  expectAgreement('7', await fc.sample(taggedSchemas(), { seed, numRuns }), records);
});
