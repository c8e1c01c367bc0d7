import { Validator } from '@cfworker/json-schema';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { startBudget } from '../../src/json-schema/budget.ts';
import { Patterns } from '../../src/json-schema/patterns/pattern.ts';
import { checker, DRAFTS } from './checking.ts';
import { schemas, values } from './generate.ts';

const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.JSON_SCHEMAS ?? 200);

test.each(['7', '2019-09', '2020-12'])('draft %s agrees with another library', async (draft) => {
  const records = await fc.sample(values(), { seed, numRuns: 60 });
  const verdicts = { true: 0, false: 0 };
  for (const schema of await fc.sample(schemas(draft), { seed, numRuns })) {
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
});

const ATOMS = String.raw`a b . \d \w \W \s \S [ab] [^a] [\s1] [^\S] [] [^] \u00e9 \u{1F600} \p{L} \P{Ll} \. [\-a]`;

function patterns(depth, hasLookaround) {
  const atom = fc.constantFrom(...ATOMS.split(' '));
  const repeat = fc.constantFrom('', '', '*', '+', '?', '*?', '{2}', '{0,02}', '{1,}?');
  const parts = [fc.tuple(atom, repeat), fc.constantFrom(['^'], ['$'], ['\\b'])];
  if (depth > 0) {
    const inner = patterns(depth - 1, hasLookaround);
    parts.push(fc.tuple(fc.constantFrom('(', '(?:'), inner, fc.constant(')'), repeat));
    const look = fc.constantFrom('(?=', '(?!', '(?<=', '(?<!');
    if (hasLookaround) parts.push(fc.tuple(look, inner, fc.constant(')')), fc.constant(['\\1']));
  }
  const sequence = fc.array(fc.oneof(...parts), { minLength: 1, maxLength: 3 });
  return fc
    .array(sequence, { minLength: 1, maxLength: 2 })
    .map((choices) => choices.map((choice) => choice.flat().join('')).join('|'));
}

test.each([false, true])(
  'patterns match as RegExp does, with lookarounds: %s',
  async (hasLookaround) => {
    const unit = fc.constantFrom(...'aab1 .-é\n\r\v\u00a0\u2028\ufeff'.split(''), '😀');
    const texts = await fc.sample(fc.string({ unit, maxLength: 5 }), { seed, numRuns: 40 });
    let onRe2 = 0;
    let matches = 0;
    for (const body of await fc.sample(patterns(2, hasLookaround), { seed, numRuns })) {
      const source = `^(a?)(?:${body})$`;
      const oracle = new RegExp(source, 'u');
      const pattern = new Patterns().compile(source);
      if (pattern.re2 !== undefined) onRe2++;
      for (const text of texts) {
        startBudget(1e7);
        if (pattern.test(text) !== oracle.test(text)) expect.fail(JSON.stringify({ source, text }));
        if (oracle.test(text)) matches++;
      }
    }
    expect(onRe2 > 0.95 * numRuns).toBe(!hasLookaround);
    expect(matches).toBeGreaterThan(2.5 * numRuns);
  },
);

test('the classes of white space have the members that RegExp gives them', () => {
  const sources = ['\\s', '\\S', '[\\S]', '.'];
  const characters = Array.from({ length: 0x3100 }, (_, code) => String.fromCharCode(code));
  for (const source of sources) {
    const pattern = new Patterns().compile(source);
    const oracle = new RegExp(source, 'u');
    startBudget(1e7);
    expect(characters.filter((one) => pattern.test(one) !== oracle.test(one))).toEqual([]);
  }
});
