import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRules, recordView, RuleError } from '../src/index.ts';

const ENVELOPE =
  'apiVersion: kafka-gatekeeper.io/v1alpha1\nkind: GatekeeperRule\nmetadata: {name: r}\n';
const FILES = [
  `${ENVELOPE}spec:\n  topics: [t]\n  fields:\n  - {name: a, type: list, rule: 'a.all(x, x.b[0] > -1.5) ? has(self.c) : size(a) in [1]'}`,
  '{"Topics": [{"Name": "t", "Owner": {"Key": "o"}, "SchemaRules": [{"Name": "a", "Type": "long", "Rule": "a % 2 == 0"}]}]}',
  '{"apiVersion": "kafka-gatekeeper.io/v1alpha1", "kind": "RenderedShard", "formatVersion": 1, "resources": [{"kind": 1}]}',
];
const PIECES = [
  '',
  ...'{}[]():,.!&*?|-"\'#\n\t\\1'.split(''),
  '---\n',
  '&x [*x]',
  'null',
  '{}',
  '<<: ',
  '__proto__',
  '{toString: 1}',
];

const edit = fc.tuple(
  fc.nat({ max: 250 }),
  fc.nat({ max: 12 }),
  fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'binary', maxLength: 2 })),
);

test('a damaged rule file gives a RuleError that names it, or rules that run', async () => {
  await fc.assert(
    fc.property(fc.constantFrom(...FILES), fc.array(edit, { maxLength: 2 }), (file, edits) => {
      const text = edits.reduce((whole, [place, cut, piece]) => {
        const at = (place * 7919) % (whole.length + 1);
        return whole.slice(0, at) + piece + whole.slice(at + (cut > 6 ? 0 : cut));
      }, file);
      let ruleSet;
      try {
        ruleSet = parseRules(text, 'rules.yaml');
      } catch (error) {
        expect(error).toBeInstanceOf(RuleError);
        expect(error.message).toMatch(/^rules\.yaml/);
        return;
      }
      ruleSet.forTopic('t')?.validate(recordView({ value: '{"a":[{"b":[1]}]}' }));
    }),
  );
});

test.each([
  ['an alias of itself', `${ENVELOPE}spec: &x {topics: [*x]}`],
  ['an alias of itself in a list', `${ENVELOPE}spec: {topics: &x [*x]}`],
  ['an alias of itself in the status', `${ENVELOPE}spec: {topics: [t]}\nstatus: &x [*x]`],
  ['a kind that is a map', 'kind: {toString: 1}'],
  ['endless nesting', '['.repeat(20_000)],
])('%s gives a RuleError', (_, text) => {
  expect(() => parseRules(text, 'rules.yaml')).toThrow(RuleError);
});
