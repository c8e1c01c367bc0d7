import { expect, test } from 'vitest';
import { needsNewerEngine } from '../src/engine/newer-syntax.ts';
import { ruleSetOf } from './rules.ts';

const int = (name, rule) => ({ name, type: 'int', rule });

test.each([
  [{ fields: [int('a', 'it > 0')] }, true],
  [{ fields: [int('a[].b')] }, true],
  [{ fields: [int('a[*]')] }, true],
  [{ owner: { key: 'a\\[]' } }, true],
  [{ fields: [{ name: 'a', type: 'decimal' }] }, true],
  [{ when: 'true' }, true],
  [{ fields: [int('a', 'a > 0 || "it" == ""')] }, false],
  [{ fields: [int('a', '[1].all(it, it < a)')] }, false],
  [{ fields: [int('it'), int('a', 'it > 0')] }, false],
  [{ fields: [int('a[0]'), int('a[]b')] }, false],
])('%j needs a newer engine than that of version 0.1.0: %s', (spec, expected) => {
  expect(needsNewerEngine(ruleSetOf(spec).rules[0])).toBe(expected);
});
