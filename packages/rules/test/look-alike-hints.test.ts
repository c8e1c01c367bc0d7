import { expect, test } from 'vitest';
import { parseRules } from '../src/index.ts';
import { resource } from './rules.ts';

const rule = resource({
  topics: ['t'],
  fields: [{ name: 'team', type: 'string', rule: 'team == "café"' }],
});
const explain = parseRules(JSON.stringify(rule), 'rule.json').explainer('t');

test.each([
  ['{"team":"cafe\u0301"}', expect.stringContaining('Unicode NFD')],
  ['{"team":"thé"}', undefined],
  ['{"team":"café",}', expect.stringContaining('no comma after the last item')],
  ['{"team":"café"},', expect.stringContaining('no comma after the last item')],
  ['{"team":', undefined],
])('the hint for %j names what is hard to see', (value, hint) => {
  expect(explain({ value }).violations.map((violation) => violation.hint)).toEqual([hint]);
});
