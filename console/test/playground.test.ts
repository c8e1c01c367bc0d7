import { parseRules } from '@kafka-gatekeeper/rules';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { EXAMPLE_RECORDS, EXAMPLE_RULE } from '../web/rules/playground-example.ts';
import { manifestOf } from '../server/rules/manifest.ts';
import { Playground } from '../server/rules/playground.ts';
import { tryRules } from '../server/rules/try-rules.ts';

const trying = (records: string, more = {}) => tryRules({ rules: EXAMPLE_RULE, records, ...more });

test('records pasted with a byte order mark, CRLF and blank lines keep their line numbers', async () => {
  expect(await trying(`\uFEFF${EXAMPLE_RECORDS.replaceAll('\n', '\r\n\r\n')}`)).toMatchObject({
    result: {
      verdicts: [
        { line: 1, owner: 'web', violations: [] },
        { line: 3, owner: 'app', violations: [{ check: 'total', values: [{ value: '-8' }] }] },
        { line: 5, violations: [{ reason: 'type' }, { reason: 'missing' }] },
      ],
    },
  });
});

test('one indented object is one record', async () => {
  const record = JSON.stringify(JSON.parse(EXAMPLE_RECORDS.split('\n')[0]!), null, 2);
  expect(await trying(record)).toMatchObject({
    result: { verdicts: [{ line: 1, violations: [] }] },
  });
});

test('too many records, and a topic that no rule names, are refused at their field', async () => {
  expect(await trying('{}\n'.repeat(201))).toMatchObject({ field: 'records' });
  expect(await trying('{}', { topic: 'elsewhere' })).toMatchObject({ field: 'topic' });
});

test('the YAML means the same as the rule, to kubectl too', () => {
  const [rule] = parseRules(EXAMPLE_RULE.replace('name: team', 'name: "on"'), 'example').rules;
  const yaml = manifestOf(rule!);
  expect(parseRules(yaml, 'written').rules).toEqual([rule]);
  expect(parse(yaml, { version: '1.1' }).spec.fields[0]).toEqual({ name: 'on', type: 'string' });
});

test('each verdict names the checks that were skipped', async () => {
  const rules = `${EXAMPLE_RULE}  checks:\n    - {name: small, rule: total < 100}\n`;
  expect(await tryRules({ rules, records: '{"total":1}\n{}' })).toMatchObject({
    result: { verdicts: [{ skipped: [] }, { skipped: [{ check: 'small' }] }] },
  });
});

test("the YAML for Ctrip's decimal loads, and stays exact", () => {
  const Topics = [{ Name: 't', SchemaRules: [{ Name: 'Cost', Type: 'decimal' }] }];
  const yaml = manifestOf(parseRules(JSON.stringify({ Topics }), 'ctrip').rules[0]!);
  expect(parseRules(yaml, 'written').rules[0]!.spec.fields).toMatchObject([{ type: 'decimal' }]);
});

test('a trial that runs too long is ended, a third at once is turned away, and its place is freed', async () => {
  const checks = Array.from(
    { length: 200 },
    (_, index) => `    - {name: c${index}, rule: "self.l.all(a, self.l.all(b, a + b >= 0))"}\n`,
  );
  const slow = {
    rules: `${EXAMPLE_RULE}  checks:\n${checks.join('')}`,
    records: `{"l":[${'1,'.repeat(300)}1]}\n`.repeat(200),
  };
  const playground = new Playground(300);
  const outcomes = await Promise.allSettled([
    playground.run(slow),
    playground.run(slow),
    playground.run(slow),
  ]);
  expect(outcomes).toMatchObject([
    { reason: { status: 422 } },
    { reason: { status: 422 } },
    { reason: { status: 429 } },
  ]);
  await expect(playground.run(slow)).rejects.toThrow('took more than 0.3 s');
});
