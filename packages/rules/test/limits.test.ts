import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { loadRules, parseRules } from '../src/index.ts';
import { ctripValidator, validatorOf, reasons, resource, scratchDirectory } from './rules.ts';

const MIB = 1 << 20;

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const rule = (expression) => resource({ checks: [{ name: 'c', rule: expression }] });
const field = (name) => resource({ fields: [{ name, type: 'int' }] });

function patternOf(instructions) {
  const pattern = `${'a{1000}'.repeat(9)}a{${instructions - 9002}}`;
  expect(RE2JS.compile(pattern).programSize()).toBe(instructions);
  return pattern;
}

test.each([
  ['topics', 256, (n) => resource({ topics: many(n, (i) => `t${i}`) })],
  ['fields', 512, (n) => resource({ fields: many(n, (i) => ({ name: `f${i}`, type: 'int' })) })],
  ['checks', 256, (n) => resource({ checks: many(n, (i) => ({ name: `c${i}`, rule: 'true' })) })],
  ['characters in an expression', 4096, (n) => rule('true'.padEnd(n))],
  ['levels in an expression', 250, (n) => rule(`${'!'.repeat(n - 1)}true`)],
  ['instructions in a pattern', 10_000, (n) => rule(`self.s.matches("${patternOf(n)}")`)],
  ['characters in a path', 256, (n) => field('f'.repeat(n))],
  ['steps in a path', 32, (n) => field(many(n, () => 'f').join('.'))],
  [
    'characters in a name',
    128,
    (n) => resource({ checks: [{ name: 'c'.repeat(n), rule: 'true' }] }),
  ],
  [
    'characters in a message',
    512,
    (n) => resource({ checks: [{ name: 'c', rule: 'true', message: 'm'.repeat(n) }] }),
  ],
  ['bytes in a sample', 4096, (maxBytes) => resource({ samples: { maxBytes } })],
  [
    'groups in a policy',
    256,
    (n) => ({ ...resource({ consumerGroups: many(n, (i) => `g${i}`) }), kind: 'AuditPolicy' }),
  ],
])('%s: %i load, and one more is refused with its place and the limit', (_, limit, make) => {
  const load = (count) => parseRules(JSON.stringify(make(count)), 'r.json');
  const { rules, policies } = load(limit);
  expect([...rules, ...policies]).toHaveLength(1);
  expect(() => load(limit + 1)).toThrow(RegExp(`^r.json:1: spec\\..* ${limit}\\b`));
});

test.each([
  ['lists', (n) => `size(${'['.repeat(n)}self.a${']'.repeat(n)}) == 1`],
  ['sums', (n) => `self.a${'+0'.repeat(n)} == 1`],
  ['calls', (n) => `${'int('.repeat(n)}self.a${')'.repeat(n)} == 1`],
])('%s nested almost to the limit run, and past it name the limit', (_, nested) => {
  const validate = validatorOf(rule(nested(245)).spec);
  expect([reasons(validate('{"a":1}')), reasons(validate('{}'))]).toEqual([
    'valid',
    expect.stringMatching(/^c:/),
  ]);
  expect(() => validatorOf(rule(nested(251)).spec)).toThrow(/spec.checks\[0\].rule: .*250/);
});

test.each(['+self.a', '/self.a', '>0||self.a'])(
  'a chain of %s on a declared field runs almost to the limit',
  (link) => {
    const fields = [{ name: 'N', type: 'int' }];
    const validate = validatorOf({ ...rule(`N${link.repeat(245)}>0`).spec, fields });
    expect([reasons(validate('{"N":1,"a":1}')), reasons(validate('{"a":0}'))]).toEqual([
      'valid',
      'N:missing',
    ]);
  },
);

test('the most parentheses that fit an expression are refused at their place', () => {
  const validate = () =>
    validatorOf(rule(`${'('.repeat(2040)}self.a == 1${')'.repeat(2040)}`).spec);
  expect(validate).toThrow('spec.checks[0].rule: syntax error: too complex');
});

test('a rule with all its fields and checks finds a fault in the last of each', () => {
  const validate = validatorOf({
    fields: many(512, (i) => ({ name: `f${i}`, type: 'int', rule: `f${i} >= 0` })),
    checks: many(256, (i) => ({ name: `c${i}`, rule: `f${i + 256} >= 0` })),
  });
  const record = Object.fromEntries(many(512, (i) => [`f${i}`, i]));
  expect(reasons(validate(JSON.stringify(record)))).toBe('valid');
  expect(reasons(validate(JSON.stringify({ ...record, f511: -1 })))).toBe(
    'f511:expression c255:expression',
  );
});

test('a rule may cost 250,000 units on a record, and what a pass over each byte takes', () => {
  // The loop costs 3 for each item, and each search 1 for each item. A byte adds 3/2 + 2 units.
  const validate = validatorOf(rule('self.l.all(x, x in self.l)').spec);
  const items = 600;
  const bytesNeeded = Math.ceil((items * (3 + items) - 250_000) / 3.5);
  const padded = (bytes) => JSON.stringify({ l: Array(items).fill(1) }).padEnd(bytes);
  expect(reasons(validate(padded(bytesNeeded)))).toBe('valid');
  expect(reasons(validate(padded(bytesNeeded - 1)))).toBe('c:error');
});

test('a byte adds at most 64 units, however much the rule asks for', () => {
  // Each item is 2 bytes, and costs 4 for each comparison less 1.
  const validatorWith = (comparisons) =>
    validatorOf(rule(`self.l.exists(x, ${many(comparisons, () => 'x == 1').join(' || ')})`).spec);
  const value = JSON.stringify({ l: Array(100_000).fill(1) });
  expect(reasons(validatorWith(32)(value))).toBe('valid');
  expect(reasons(validatorWith(33)(value))).toBe('c:error');
});

test('a decimal may have 100 digits, and no more', () => {
  const validate = ctripValidator({ D: 'decimal' }, 'D + 1 > D');
  expect(reasons(validate(`{"D":${'8'.repeat(100)}}`))).toBe('valid');
  expect(validate(`{"D":${'8'.repeat(101)}}`).violations[0].message).toContain(
    'more than 100 digits',
  );
});

test('a rule file may have 16 MiB, and no more', async () => {
  const file = join(scratchDirectory(), 'r.yaml');
  const text = `${JSON.stringify(resource({}))}\n#`;
  writeFileSync(file, text.padEnd(16 * MIB, '-'));
  expect((await loadRules(file)).rules).toHaveLength(1);
  writeFileSync(file, text.padEnd(16 * MIB + 1, '-'));
  await expect(loadRules(file)).rejects.toThrow('r.yaml: is larger than 16777216 bytes');
});
